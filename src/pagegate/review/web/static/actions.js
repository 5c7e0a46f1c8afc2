// The forms that approve, retry, exclude and so on, for one document or for those that a list shows.

import { all, make, on, one, post, stored } from "./dom.js";
import { corrections, draftName } from "./draft.js";
import { dismiss, follow, refusalsOf, undo } from "./outcomes.js";

const verdict = one("main")?.dataset.verdict;

// The time spent on a document adds up over its pages, and stops while the tab is hidden.
const spent = stored(sessionStorage, `seconds/${verdict ?? "list"}`, 0);
let watchedSince = performance.now();

function secondsSpent() {
  const total = (verdict ? spent.get() : 0) + (watchedSince === null ? 0 : (performance.now() - watchedSince) / 1000);
  watchedSince = document.hidden ? null : performance.now();
  spent.set(total);
  return total;
}
if (verdict) addEventListener("visibilitychange", secondsSpent);

/** Sends a decision with the time that it took, and gives the actions that were made of it. */
export async function send(decision, verdicts) {
  const sent = await post("/actions", { decision: { ...decision, seconds: secondsSpent() }, verdicts });
  spent.set(null);
  return sent;
}

function show(action) {
  // A hidden field keeps the focus until the next frame, and would swallow a key that is pressed before then.
  if (document.activeElement?.closest("form[data-action]")) document.activeElement.blur();
  for (const form of all("form[data-action]")) form.hidden = form.dataset.action !== action;
  const form = one("form[data-action]:not([hidden])");
  if (form) one("input, button", form).focus();
}

on("click", "[data-open]", (button) => show(button.dataset.open));
on("click", "[data-close]", () => show(null));
on("click", "[data-undo]", (button) => undo([JSON.parse(button.dataset.undo)]));
document.addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && show(null));

on("click", "[data-uncrop]", (link, event) => {
  event.preventDefault();
  const { crop } = link.closest("form").elements;
  crop.value = "0, 0, 1, 1";
  crop.dispatchEvent(new Event("input", { bubbles: true }));
  crop.focus();
});

function decisionOf(form) {
  const field = (name, read = String) => (form.elements[name]?.value ? read(form.elements[name].value) : null);
  const items = (text) => text.split(/[\s,+]+/).filter(Boolean);
  const numbers = (text) => items(text).map(Number);
  // A published document has no approve form, so there its confirmation carries the corrections.
  const carried = form === (one("form.approve") ?? one("form.confirm")) ? corrections() : [];
  return {
    action: form.dataset.action,
    note: field("note"),
    corrections: carried,
    preview: Boolean(verdict) && form.dataset.action === "retry",
    reading: {
      languages: field("languages", items),
      ocr: field("ocr"),
      engine: field("engine"),
      rotate: field("rotate", Number),
      crop: field("crop", numbers),
      pages: field("pages", numbers),
    },
  };
}

function samePageOf(verdictId) {
  const query = new URLSearchParams(location.search);
  query.delete("finding");
  if (one(".viewer")) query.set("page", one(".viewer").dataset.page);
  return `/verdicts/${verdictId}?${query}`;
}

on("submit", "form[data-action]", async (form, event) => {
  event.preventDefault();
  const [button, error, decision] = [one(".primary", form), one(".error", form), decisionOf(form)];
  const keptEdits = corrections().length ? " Your corrections are kept." : "";
  [button.disabled, error.textContent] = [true, ""];
  try {
    const sent = await send(decision, form.dataset.verdicts.split(" "));
    const draft = decision.corrections.length ? { name: draftName, corrections: decision.corrections } : null;
    const entry = await follow({ label: form.dataset.label, sent, back: location.href, draft });
    const { message, verdict_id } = sent[0].outcome;
    const standing = samePageOf(verdict_id ?? verdict);
    if (!verdict || !refusalsOf(entry).length) return location.assign(decision.preview ? standing : form.dataset.after);
    dismiss(entry);
    error.append(`Refused. ${message}${keptEdits} `);
    if (verdict_id && verdict_id !== verdict) error.append(make("a", { href: standing }, "Open it as it is now"));
  } catch (failure) {
    const unknown = failure.status ? "" : " Look at the history before you send it again.";
    error.textContent = failure.message + unknown + keptEdits;
  }
  button.disabled = false;
});
