// Keeps a screen current while actions are under way, without taking anything from under the reviewer's hands.

import { one } from "./dom.js";

const REFRESH_MS = 3000;

// A list with bulk actions stays as it is, since those take exactly what the reviewer has seen.
const isInUse = () => one(".bulk, form[data-action]:not([hidden]), .queue :focus, input:focus, [contenteditable]");

export async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  one("header nav").replaceWith(one("header nav", fresh));
  if (isInUse()) return;
  if (one(".queue")) one("main").replaceChildren(...one("main", fresh).children);
  else if (one("[data-refresh]") && !one("[data-refresh]", fresh)) location.reload();
}

if (one("[data-refresh]")) setInterval(refresh, REFRESH_MS);
