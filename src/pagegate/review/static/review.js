// Keys, actions, corrections and the crop. Everything else is plain links and forms.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Time spent and corrections belong to the verdict, so they outlast turning its pages.
const verdict = one("[data-verdict]")?.dataset.verdict ?? "list";
const work = JSON.parse(sessionStorage.getItem(verdict)) ?? { seconds: 0, corrections: {} };
const save = () => sessionStorage.setItem(verdict, JSON.stringify(work));
let watchedSince = performance.now();

function tally(watching) {
  if (watchedSince !== null) work.seconds += (performance.now() - watchedSince) / 1000;
  watchedSince = watching ? performance.now() : null;
  if (verdict !== "list") save();
}
addEventListener("visibilitychange", () => tally(!document.hidden));

// Keys

addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    all("details[open]").forEach((panel) => (panel.open = false));
    document.activeElement.blur();
  }
  const typing = event.target.closest("input, select, [contenteditable]");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = all("[data-key]").find((each) => each.dataset.key === event.key);
  const step = { j: 1, k: -1 }[event.key];
  if (target) target.matches("input") ? target.focus() : target.click();
  else if (step) {
    const links = all(".list a");
    links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();
  } else return;
  event.preventDefault();
});

for (const button of all("[data-toggle]")) {
  button.addEventListener("click", () => one(".picture").classList.toggle(button.dataset.toggle));
}

// Actions

for (const panel of all("details")) {
  one("summary", panel).addEventListener("click", (event) => {
    event.preventDefault();
    panel.open = !panel.open;
    one("input", panel).focus();
  });
}

function choiceOf(form) {
  const field = (name, read = String) => (form.elements[name]?.value ? read(form.elements[name].value) : null);
  const items = (text) => text.split(/[\s,+]+/).filter(Boolean);
  const numbers = (text) => items(text).map(Number);
  tally(true);
  return {
    action: form.dataset.action,
    note: field("note"),
    seconds: work.seconds,
    corrections: Object.entries(work.corrections).map(([target, text]) => ({ target, text })),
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

for (const form of all("form[data-action]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    one("button", form).disabled = true;
    try {
      const headers = { "Content-Type": "application/json" };
      const url = new URL(form.dataset.url, location.origin);
      const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(choiceOf(form)) });
      const { message } = await response.json();
      if (!response.ok) throw new Error(message);
      Object.assign(work, { seconds: 0, corrections: {} });
      sessionStorage.setItem("notice", message);
      location.assign(form.dataset.after);
    } catch (error) {
      one(".error", form).textContent = error.message;
      one("button", form).disabled = false;
    }
  });
}

if (sessionStorage.getItem("notice")) {
  Object.assign(one("#notice"), { textContent: sessionStorage.getItem("notice"), hidden: false });
  sessionStorage.removeItem("notice");
  setTimeout(() => (one("#notice").hidden = true), 5000);
}

if (one("[data-waiting]")) {
  setInterval(() => one("details[open], input:focus") || location.reload(), 3000);
}

// A box and its text light up together.

for (const part of all("[data-element]")) {
  const twins = () => all(`[data-element="${part.dataset.element}"]`);
  part.addEventListener("pointerenter", () => twins().forEach((each) => each.classList.add("lit")));
  part.addEventListener("pointerleave", () => twins().forEach((each) => each.classList.remove("lit")));
  part.addEventListener("click", () => {
    twins().find((each) => each !== part).scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
}
for (const place of ["article.flagged", "rect.mark"]) one(place)?.scrollIntoView({ block: "nearest" });

// Corrections

for (const text of all("[data-correctable] [data-target]")) {
  const [target, original] = [text.dataset.target, text.textContent];
  const mark = () => text.classList.toggle("corrected", target in work.corrections);
  text.textContent = work.corrections[target] ?? original;
  mark();
  text.addEventListener("dblclick", () => {
    text.contentEditable = "plaintext-only";
    text.focus();
  });
  text.addEventListener("blur", () => {
    text.removeAttribute("contenteditable");
    if (text.textContent === original) delete work.corrections[target];
    else work.corrections[target] = text.textContent;
    mark();
    save();
  });
}

// The crop is dragged on the page while the retry form is open.

one(".paper svg")?.addEventListener("pointerdown", (down) => {
  const form = one("details.retry[open] form");
  if (!form) return;
  const svg = down.currentTarget;
  const paper = svg.getBoundingClientRect();
  const share = (value) => Math.round(Math.min(Math.max(value, 0), 1) * 1000) / 1000;
  const place = (event) => [share((event.x - paper.x) / paper.width), share((event.y - paper.y) / paper.height)];
  svg.setPointerCapture(down.pointerId);
  svg.onpointerup = () => (svg.onpointermove = null);
  svg.onpointermove = (move) => {
    const [[x0, y0], [x1, y1]] = [place(down), place(move)];
    const crop = { x: Math.min(x0, x1), y: Math.min(y0, y1), width: Math.abs(x1 - x0), height: Math.abs(y1 - y0) };
    for (const [name, value] of Object.entries(crop)) one(".crop").setAttribute(name, `${100 * value}%`);
    form.elements.crop.value = Object.values(crop).map(share).join(", ");
    form.elements.pages.selectedIndex = 1;
  };
});
