// Keeping the editor alive beside a slow world, with which it shares a thread.

const LONGEST = 1000; // milliseconds for which the world may hold the thread
const SLOW = 50; // milliseconds of stepping, after which the world rests for as long

export class Overrun extends Error {}

/** The import that a watched world calls from its loops. It calls `stopped`, and then throws. */
export function watchdog(stopped) {
  let began = null;
  return () => {
    if (began === null) {
      began = performance.now();
      queueMicrotask(() => {
        began = null; // the world has handed the thread back
      });
    } else if (performance.now() - began > LONGEST) {
      stopped();
      throw new Overrun("The world took too long, and was stopped.");
    }
    return 0n; // every import gives a word
  };
}

export function takeRests(session) {
  const advance = session.advance.bind(session);
  let restEnds = 0;
  session.advance = (elapsed) => {
    const began = performance.now();
    if (began < restEnds) return false;
    const stepped = advance(elapsed);
    const cost = performance.now() - began;
    if (cost > SLOW) restEnds = began + 2 * cost;
    return stepped;
  };
}
