// A key clicks the visible element that names it in `data-key`, such as "j" or "Alt+z".

import { all, one } from "./dom.js";

const TYPING_MS = 1000;
let lastStrayKey = -TYPING_MS;

function nameOf(event) {
  // With Alt, a Mac gives another character, so the key's place is used.
  if (event.altKey) return `Alt+${event.code.replace(/^(Key|Digit)(.)$/, (_, kind, key) => key.toLowerCase())}`;
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.key}`;
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.getModifierState("AltGraph")) return;
  if (!event.altKey && event.target.closest("input, select, textarea, [contenteditable]")) {
    if (event.key === "Escape" && event.target.type === "search") event.target.blur();
    return;
  }
  const name = nameOf(event);
  const target = all("[data-key]").find((each) => each.dataset.key === name && each.checkVisibility());
  const step = one(".list") && { j: 1, k: -1 }[name];

  // Someone who types words while no field has the focus must not set off one action after another.
  if (name.length === 1 && (!(target || step) || event.timeStamp - lastStrayKey < TYPING_MS)) {
    lastStrayKey = event.timeStamp;
    return;
  }
  if (target?.matches("input")) target.select();
  else if (target && !(event.repeat && target.matches("button"))) target.click();
  else if (step) {
    const links = all(".list a");
    links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();
  } else if (!target) return;
  event.preventDefault();
});
