// Corrections that have not been sent. They stay in the browser's storage until an action that carries them succeeds.
// The server applies them for display, so that what is shown is what would be published.

import { all, make, on, one, post, stored } from "./dom.js";

export const draftNamed = (name) => stored(localStorage, `draft/${name}`, []);

const main = one("main[data-draft]");
export const draftName = main?.dataset.draft;
export const corrections = () => (main ? draftNamed(draftName).get() : []);

let rendering = Promise.resolve();

function replaceText(html) {
  const scrolled = all("#elements .grid").map((grid) => grid.scrollLeft);
  one("#elements").innerHTML = html;
  all("#elements .grid").forEach((grid, index) => (grid.scrollLeft = scrolled[index] ?? 0));
}

/** Draws the corrections and the text anew. While the text on the screen is `outdated`, it cannot be edited. */
function render(outdated) {
  if (outdated) one("#elements").inert = true;
  return (rendering = rendering.then(async () => {
    const sent = corrections();
    try {
      const answer = await post(main.dataset.draftUrl, sent);
      one("#corrections").innerHTML = answer.corrections;
      const editedSince = one("[contenteditable]") || JSON.stringify(sent) !== JSON.stringify(corrections());
      if (!editedSince) replaceText(answer.elements);
    } catch (error) {
      const text = `Your corrections are kept, but cannot be shown. ${error.message}`;
      one("#corrections").replaceChildren(make("p", { className: "error" }, text));
    }
    if (outdated) one("#elements").inert = false;
  }));
}

function save(list, outdated) {
  draftNamed(draftName).set(list.length ? list : null);
  return render(outdated);
}

export function correctText(target, original, text) {
  const list = corrections();
  const last = list.findLastIndex((each) => each.target === target || each.change !== "text");
  if (list[last]?.change === "text") original = list.splice(last, 1)[0].original;
  return save(text === original ? list : [...list, { change: "text", target, original, text }], false);
}

export const correctStructure = (correction) => save([...corrections(), correction], true);

on("click", "[data-take-back]", (button) => save(corrections().toSpliced(Number(button.dataset.takeBack), 1), true));
if (main?.dataset.draftUrl) {
  addEventListener("storage", (event) => event.key?.endsWith(draftName) && render(true));
  if (corrections().length) render(true);
}
