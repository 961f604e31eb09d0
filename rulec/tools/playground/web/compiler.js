// Asking rulec, which runs in a worker so that it can be stopped.

export class Stopped extends Error {}
export class Crashed extends Error {}

export class Compiler {
  isReady = false;
  waiting = []; // the requests, of which the worker has the first in hand
  #worker = null;
  #changed;

  /** `changed` is called whenever it starts or ends a piece of work. */
  constructor(changed) {
    this.#changed = changed;
  }

  /** `name` is a function of the Python package. A failure in the rules has `inRules` set. */
  ask(name, files, values) {
    this.#worker ??= this.#start();
    this.#worker.postMessage(JSON.stringify({ name, files, arguments: values }));
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      this.#changed();
    });
  }

  /** Nothing but its end interrupts a worker, so the next request loads another. */
  stop(cause = new Stopped("Stopped")) {
    this.#worker?.terminate();
    this.#worker = null;
    this.isReady = false;
    for (const { reject } of this.waiting.splice(0)) reject(cause);
    this.#changed();
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const fail = (cause) => {
      const what = this.isReady ? "failed" : "could not be loaded";
      this.stop(new Crashed(`The compiler ${what}: ${cause.trim().split("\n").at(-1)}`));
    };
    worker.addEventListener("error", ({ message }) => fail(message ?? "there is no connection"));
    worker.addEventListener("message", ({ data: { isReady, reply, failure } }) => {
      if (failure) return fail(failure);
      if (isReady) this.isReady = true;
      else {
        const { result, error, inRules } = JSON.parse(reply);
        const { resolve, reject } = this.waiting.shift();
        if (error) reject(Object.assign(new Error(error), { inRules }));
        else resolve(result);
      }
      this.#changed();
    });
    return worker;
  }
}
