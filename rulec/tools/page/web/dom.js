// The page's elements. Text from the rule file only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Writes only what has changed, which spares the browser a layout in most frames. */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Puts an element at a box of pixels, or hides it if there is none. */
export function place(id, box) {
  byId(id).hidden = !box;
  if (!box) return;
  const [left, top, width, height] = [box.x, box.y, box.width, box.height].map((n) => `${n}px`);
  Object.assign(byId(id).style, { left, top, width, height });
}

/** A slider that stops only at `values`. Its `show` moves it to one without choosing that. */
export function slider(name, values, spell, choose) {
  const input = element("input", { type: "range", max: values.length - 1 });
  const reading = element("small", { ariaHidden: "true" });
  const title = element("span", { title: name }, name);
  const row = element("label", { className: "slider" }, title, input, reading);
  row.show = (value) => {
    const text = spell(value);
    const index = values.findIndex((stop) => stop >= value);
    input.value = index < 0 ? input.max : index;
    reading.textContent = text;
    input.setAttribute("aria-valuetext", text);
  };
  input.addEventListener("input", () => choose(values[input.value]));
  return row;
}

/** By script, since a sandboxed frame may not submit a form, even to close a dialog. */
export function wireClosing(dialog) {
  dialog.querySelector(".close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("click", ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (target === dialog && (x < left || x > right || y < top || y > bottom)) dialog.close();
  });
}

let noticeTimer;

export function say(text, lasting = false) {
  write("notice", text);
  clearTimeout(noticeTimer);
  if (!lasting) noticeTimer = setTimeout(() => write("notice", ""), 3000 + 60 * text.length);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
