// Follows sent actions until the server knows what came of them, from one screen to the next, and offers their undo.
//
// An entry is one press of a button: { label, sent: [{ action_id, verdict_id, name, outcome }], back, draft }.
// `back` is the screen that it was sent from, and `draft` names the corrections that it carried.

import { make, one, post, stored } from "./dom.js";
import { draftNamed } from "./draft.js";
import { refresh } from "./refresh.js";

const [QUICKEST_MS, SLOWEST_MS] = [150, 2000];
const REFUSALS_SHOWN = 3;

const footer = one("#outcomes");
const kept = stored(sessionStorage, "outcomes", []);
let entries = kept.get();
const listeners = new Map();
let [delay, timer, trouble] = [QUICKEST_MS, null, ""];

const isKnown = (entry) => entry.sent.every((each) => each.outcome);
export const refusalsOf = (entry) => entry.sent.filter((each) => each.outcome?.refused);
const successesOf = (entry) => entry.sent.filter((each) => each.outcome && !each.outcome.refused);

/** Resolves with the entry once all its outcomes are known. */
export function follow(entry) {
  entries.push(entry);
  delay = QUICKEST_MS;
  update();
  return new Promise((resolve) => listeners.set(entry, resolve));
}

export function dismiss(entry) {
  entries = entries.filter((each) => each !== entry);
  update();
}

async function poll() {
  const waiting = entries.filter((entry) => !isKnown(entry));
  try {
    for (const entry of waiting) {
      const open = entry.sent.filter((each) => !each.outcome);
      const found = await post("/outcomes", open.map((each) => each.action_id));
      open.forEach((each) => (each.outcome = found[each.action_id]));
      if (isKnown(entry)) finish(entry);
    }
    trouble = "";
  } catch (error) {
    trouble = error.message;
  }
  [delay, timer] = [Math.min(1.3 * delay, SLOWEST_MS), null];
  update();
}

function finish(entry) {
  // Only the last success stays, with its undo. A refusal stays until it is dismissed.
  entries = entries.filter((each) => each === entry || !isKnown(each) || refusalsOf(each).length);
  if (entry.draft && !refusalsOf(entry).length) {
    const draft = draftNamed(entry.draft.name);
    if (entry.undoes) draft.set(entry.draft.corrections.length ? entry.draft.corrections : null);
    else if (JSON.stringify(draft.get()) === JSON.stringify(entry.draft.corrections)) draft.set(null);
  }
  kept.set(entries);
  if (listeners.has(entry)) listeners.get(entry)(entry);
  else if (one(".queue")) refresh();
}

/** Takes actions back. `entry` is the one that sent them, if it was sent from this tab. */
export async function undo(sent, entry = {}) {
  let result;
  try {
    result = { label: "Undo", undoes: true, sent: await post("/undo", sent), back: entry.back, draft: entry.draft };
  } catch (error) {
    const outcome = { refused: true, message: error.message };
    entries.push({ label: "Undo", undoes: true, sent: [{ ...sent[0], outcome }] });
    return update();
  }
  if (!entry.sent || !refusalsOf(entry).length) dismiss(entry);
  else entry.sent = refusalsOf(entry);
  await follow(result);
  const verdict = result.sent[0].outcome.verdict_id;
  if (refusalsOf(result).length === sent.length) return;
  const back = new URL(entry.back ?? location.href, location.origin);
  if (verdict && back.pathname.startsWith("/verdicts/")) back.pathname = `/verdicts/${verdict}`;
  location.assign(back);
}

function lineOf(entry) {
  const [refusals, successes, all] = [refusalsOf(entry), successesOf(entry), entry.sent.length];
  const what = all === 1 ? entry.sent[0].name : `${all} documents`;
  const button = (text, onclick, ...rest) => make("button", { onclick }, text, ...rest);
  if (!isKnown(entry)) {
    const progress = all > 1 ? ` (${refusals.length + successes.length} answered)` : "";
    const text = `${entry.label} · ${what}: sent, waiting for the outcome${progress}. ${trouble}`;
    return make("div", { className: "pending" }, make("p", {}, text));
  }
  const told = refusals.slice(0, REFUSALS_SHOWN).map((each) => ` ${all > 1 ? `${each.name}: ` : ""}${each.outcome.message}`);
  let text = `${successes.length} done${refusals.length ? `, ${refusals.length} refused.` : "."}${told.join("")}`;
  if (all === 1) text = refusals.length ? `refused.${told[0]}` : entry.sent[0].outcome.message;
  const line = make("div", { className: refusals.length ? "stopped" : "accepted" }, make("p", {}, `${entry.label} · ${what}: ${text}`));
  if (all === 1 && refusals.length) {
    const [{ outcome, verdict_id }] = refusals;
    if (entry.back?.includes("/parts/")) line.append(make("a", { href: entry.back }, "Back to the part"));
    line.append(make("a", { href: `/verdicts/${outcome.verdict_id ?? verdict_id}` }, "Open the document"));
  }
  if (successes.length && !entry.undoes) {
    const takeBack = button("Undo ", () => {
      takeBack.disabled = true;
      undo(successes, entry).finally(() => (takeBack.disabled = false));
    });
    if (entry === entries.at(-1)) {
      takeBack.dataset.key = "Alt+z";
      takeBack.append(make("kbd", {}, "Alt+z"));
    }
    line.append(takeBack);
  }
  line.append(button("Dismiss", () => dismiss(entry)));
  return line;
}

let drawn = "";

function update() {
  kept.set(entries);
  // Drawing the same lines again would swallow a click that is under way.
  if (drawn !== (drawn = JSON.stringify([entries, trouble]))) footer.replaceChildren(...entries.map(lineOf));
  if (!entries.every(isKnown)) timer ??= setTimeout(poll, delay);
}

if (footer) update();
