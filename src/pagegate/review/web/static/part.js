// Settling one withheld part. The next part opens as soon as the action is recorded, and its outcome follows.

import { send } from "./actions.js";
import { all, on, one } from "./dom.js";
import { corrections, draftName, draftNamed } from "./draft.js";
import { commit } from "./editor.js";
import { follow } from "./outcomes.js";

const LABEL_LENGTH = 30;
const [main, answer] = [one("main[data-part]"), one("#answer")];
let sending = false;

const complain = (text) => (one(".decide .error").textContent = text);

function labelOf(text) {
  if (text === "") return "Drop";
  if (text === "[withheld]") return "Unreadable";
  return text.length > LABEL_LENGTH ? "Publish" : `Publish “${text}”`;
}

async function settle(text) {
  if (sending || !main.classList.contains("ready")) return;
  commit();
  // What was corrected in place goes with the part's confirmation. The field's draft is the answer itself.
  const edits = answer || ["", "[withheld]"].includes(text) ? [] : corrections();
  if (edits.length && one("#corrections .error")) return complain("Take back the corrections that no longer apply.");
  // Text that was typed into a page's gap settles the part by itself.
  const own = edits.some((each) => each.target === main.dataset.part && each.change === "text");
  sending = true;
  try {
    const decision = { action: "settle", corrections: own ? edits : [{ target: main.dataset.part, text }, ...edits] };
    const sent = await send(decision, [main.dataset.verdict]);
    follow({ label: labelOf(text), sent, back: location.href, draft: { name: draftName, corrections: corrections() } });
    location.assign(main.dataset.after);
  } catch (error) {
    complain(error.message);
    sending = false;
  }
}

function publishAnswer() {
  if (answer.value.trim()) settle(answer.value === JSON.parse(answer.dataset.text) ? answer.value : answer.value.trim());
  else complain("The field is empty. Type what it says, or choose another button.");
}

function startField() {
  const reading = JSON.parse(answer.dataset.text);
  const buttons = all("[data-reading]");
  const readings = buttons.map((each) => JSON.parse(each.dataset.settle));
  const short = !answer.closest(".long");

  function changed() {
    const typed = [{ target: main.dataset.part, text: answer.value }];
    draftNamed(draftName).set(answer.value === reading ? null : typed);
    buttons.forEach((each, index) => each.setAttribute("aria-current", readings[index] === answer.value));
  }

  function fill(text) {
    answer.value = text;
    answer.focus();
    if (short) answer.select();
    changed();
  }

  answer.addEventListener("input", changed);
  answer.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const step = short && readings.length && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // A key that is held down must not publish values that nobody has seen.
    if (event.key === "Enter" && !event.shiftKey) event.repeat || publishAnswer();
    else if (event.key === "Escape") fill(reading);
    else if (step) fill(readings.at((readings.indexOf(answer.value) + step) % readings.length));
    else return;
    event.preventDefault();
  });
  fill(corrections()[0]?.text ?? reading);
}

on("click", "[data-settle]", (button) => settle(JSON.parse(button.dataset.settle)));
on("click", "#publish", publishAnswer);
if (answer) startField();

// A key that is pressed twice must not publish the next value before its picture is on the screen.
if (main) {
  const picture = one(".close-up image, img.close-up") ?? one(".viewer image");
  const address = picture?.getAttribute("href") ?? picture?.src;
  const shown = address ? Object.assign(new Image(), { src: address }).decode() : Promise.resolve();
  shown.catch(() => {}).then(() => main.classList.add("ready"));
}
