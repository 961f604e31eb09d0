// Carrying a saved world over to this page's rules, as `rulec run --init` would.

import { notesIn, numberIn, readWorld } from "../../building/host/saves.js";
import { say } from "./dom.js";
import { dials, info, named, setup, World } from "./rules.js";
import { numbersIn } from "./session.js";

const MOST_CAVEATS = 10;
const LONGEST_SIDE = 4096; // of the largest square world that a page opens, unless its own is larger

/** Opens the file, and tells the player how that went. */
export async function openAndTell(session, file) {
  try {
    say(await openWorld(session, file));
  } catch (error) {
    say(`Cannot open ${file.name}: ${error.message}`);
  }
}

/** Gives a message that names whatever is not as it was saved. If this throws, nothing has changed. */
export async function openWorld(session, file) {
  const { archive } = setup;
  const ownSide = Math.ceil(Math.sqrt(info.width * info.height));
  const saved = await readWorld(archive, file, Math.max(LONGEST_SIDE, ownSide));
  if (saved.corners) throw new Error("it holds only parts of a large world");
  const { notes, width, height, generation, cells, planes } = saved;
  const ownNotes = notesIn({ ...archive, required: [] }, archive.notes);
  const numberOf = stateNumbers(notes, ownNotes);
  // A save notes only the params that were not as the rule file has them.
  const savedText = ({ name, text, written }) => notes.params.get(name) ?? written ?? text;
  for (const [name, text] of notes.params) requireParam(name, text);
  const params = new Map(dials.map((dial) => [dial.name, savedText(dial)]));
  const options = { width, height, seed: notes.seed, scene: null, params: numbersIn(params) };
  const world = await World.create(options);
  world.generation = generation;
  world.setCells(Uint8Array.from(cells, numberOf));

  const sides = (edges, number) => edges.replace(/\d+/g, (state) => number(Number(state)));
  const kept = [
    sides(notes.edges, numberOf) !== sides(ownNotes.edges, Number) && "edges",
    (notes.conflicts ?? setup.writtenPolicy) !== (ownNotes.conflicts ?? setup.writtenPolicy) &&
      "conflicts policy",
    ...setup.params
      .filter((each) => !params.has(each.name) && numberIn(savedText(each)) !== numberIn(each.text))
      .map((each) => `“${each.name}” of ${each.text} (saved as ${savedText(each)})`),
  ].filter(Boolean);
  const caveats = [
    ...(kept.length ? [`this page keeps its own ${kept.join(", ")}`] : []),
    ...[...notes.params]
      .filter(([name]) => !named(setup.params, name))
      .map(([name, text]) => `the saved param “${name}” = ${text} is left out`),
    ...[...planes].map(([label, values]) => carry(world, label, values)).filter(Boolean),
  ];
  session.open(file.name, world, params);
  if (caveats.length > MOST_CAVEATS) caveats.splice(MOST_CAVEATS, Infinity, "and more");
  return `Opened ${file.name}${caveats.length ? `, but ${caveats.join("; ")}` : ""}`;
}

/** A function from the file's number for a state to the page's. States are matched by name. */
function stateNumbers(notes, ownNotes) {
  const numbers = notes.states.map((name) => ownNotes.states.indexOf(name));
  const rule = (each) => (each.rule ?? each["inverted-rule"])?.split(":")[0];
  const isOneRule = rule(notes) && rule(notes) === rule(ownNotes) && !notes.rule === !ownNotes.rule;
  const isRenamed = isOneRule && numbers.includes(-1);
  return (state) => {
    if (!(state in numbers)) throw new Error(`it holds state ${state}, which it does not name`);
    if (isRenamed) return state;
    if (numbers[state] >= 0 || state === 0) return Math.max(numbers[state], 0);
    throw new Error(`it holds the state “${notes.states[state]}”, which these rules lack`);
  };
}

function requireParam(name, text) {
  const param = named(info.params, name);
  const value = numberIn(text);
  if (param && !(value >= (param.low ?? value) && value <= (param.high ?? value))) {
    throw new Error(`the param “${name}” cannot be ${text}`);
  }
}

/** Puts a saved quantity in the world, and says what is lost, if anything is. */
function carry(world, label, saved) {
  const quantity = setup.quantities.find((each) => each.label === label);
  const name = label.replace("field.", "");
  if (!quantity) return label !== "grain" && `the saved “${name}” is left out`;
  const values = saved.map((value) => value || 0); // NaN counts as 0
  if (quantity.kind === "grain") return world.restore({ ...world.snapshot(), grains: values });
  world.setQuantity(name, values);
  const held = world.quantity(name);
  const differs = (value, index) => value !== held[index];
  if (!saved.some(differs)) return;
  const cells = world.cells();
  const isInRange = !saved.some((value, index) => cells[index] && differs(value, index));
  return quantity.kind === "field" && isInRange
    ? `“${name}” is a field, so the values saved in empty cells are lost`
    : `“${name}” cannot hold some saved values, which become the nearest that it can`;
}
