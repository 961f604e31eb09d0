// The rules that the player has now. A built page sets them once, and the playground at each edit.

export let World;
export let info;
export let setup; // as setup.py writes it
export let dials; // the params that can change without building again
export let materials;
export let quantities;

export function setRules(built, described) {
  ({ World, info } = built);
  setup = described;
  dials = setup.params.filter(({ name }) => named(info.params, name).settable);
  materials = setup.groups.flatMap((group) => group.materials);
  quantities = setup.quantities.filter(({ kind }) => kind !== "grain");
}

export const named = (list, name) => list.find((each) => each.name === name);

export const materialOf = (state) => materials.find((m) => m.first <= state && state <= m.last);

/** The number that a state of other rules has now. One that is gone becomes the empty state. */
export function renumbered(state, oldInfo) {
  const found = info.states.findIndex(({ name }) => name === oldInfo.states[state].name);
  const isRenamed = state < info.states.length && !named(oldInfo.states, info.states[state].name);
  return found >= 0 ? found : isRenamed ? state : 0;
}
