// Correcting an element or a cell in place. Enter keeps the change, Esc drops it, and Tab goes on to the next text.

import { all, on, one } from "./dom.js";
import { correctStructure, correctText } from "./draft.js";

const toolbar = one("#edit-tools");
const targets = () => all(".correctable [data-target]");
const textOf = (node) => JSON.parse(node.dataset.text);

let editing = null;
let lastEdited = null;

function open(node, select, mark) {
  if (!node || editing?.node === node) return;
  commit();
  editing = { node, html: node.innerHTML, shown: node.innerText };
  lastEdited = node.dataset.target;
  node.contentEditable = "plaintext-only";
  node.focus();
  // Typing then replaces a doubtful word or a whole cell, as in a spreadsheet.
  mark ??= one("mark.current", node) ?? one("mark", node);
  if (select) getSelection().selectAllChildren(mark ?? node);
  if (select && !mark && !node.matches("td")) getSelection().collapseToEnd();
  one("select", toolbar).value = node.closest("article").dataset.type;
  toolbar.classList.toggle("of-cell", node.matches("td"));
  toolbar.hidden = false;
  if (select) (mark ?? node).scrollIntoView({ block: "nearest" });
}

function close() {
  const { node } = editing;
  editing = null;
  node.removeAttribute("contenteditable");
  node.blur();
  getSelection().removeAllRanges();
  toolbar.hidden = true;
}

export function commit() {
  if (!editing) return;
  const { node, shown } = editing;
  const text = node.innerText.trim();
  close();
  if (text === shown.trim()) return;
  correctText(node.dataset.target, textOf(node), text);
  node.dataset.text = JSON.stringify(text);
  node.textContent = text;
  node.classList.add("corrected");
}

function cancel() {
  editing.node.innerHTML = editing.html;
  close();
}

/** Where the caret cuts the text, as an index into its words that counts from the nearer end. */
function wordsAtCaret(node) {
  const [selection, before] = [getSelection(), document.createRange()];
  const count = (text) => text.split(/\s+/).filter(Boolean).length;
  before.selectNodeContents(node);
  if (node.contains(selection.anchorNode)) before.setEnd(selection.anchorNode, selection.anchorOffset);
  const [left, total] = [count(before.toString()), count(node.textContent)];
  if (left === 0 || left >= total) return -1;
  return left < total - left ? left : left - total;
}

function countFor(change, cell) {
  const through = (start, span) => Number(start) + span;
  const [row, col] = [cell.dataset.row, cell.dataset.col];
  if (change.startsWith("split")) return wordsAtCaret(cell);
  // On a cell that is a header already, the header is cut back to just before it.
  if (change === "header_rows") return through(row, cell.matches(".column_header") ? 0 : cell.rowSpan);
  if (change === "header_columns") return through(col, cell.matches(".row_header") ? 0 : cell.colSpan);
  return null;
}

async function restructure(correction) {
  const target = editing.node.dataset.target;
  commit();
  await correctStructure(correction);
  open(targets().find((each) => each.dataset.target === target), true);
}

on("click", "[data-change]", ({ dataset: { change } }) => {
  const { node } = editing;
  restructure({ change, target: node.dataset.target, count: countFor(change, node) });
});

toolbar?.addEventListener("change", ({ target: { value } }) => {
  const [type, level] = value.split(" ");
  const target = editing.node.closest("article").dataset.id;
  restructure({ change: "type", target, type, count: Number(level) || null });
});

on("click", "[data-pick-type]", () => one("select", toolbar).showPicker(one("select", toolbar).focus()));

on("click", "[data-edit]", () => {
  const again = targets().find((each) => each.dataset.target === lastEdited);
  const doubtful = (one("mark.current") ?? one("#elements mark"))?.closest("[data-target]");
  open(again ?? doubtful ?? one(".flagged [data-target]") ?? targets()[0], true);
});

// The editor opens before the browser places the caret, so that a click in a paragraph puts it where it was made.
on("mousedown", ".correctable [data-target]", (node, event) => {
  if (event.button || editing?.node === node) return;
  const whole = node.matches("td") || event.target.matches("mark");
  open(node, whole, event.target.closest("mark"));
  if (whole) event.preventDefault();
});
on("mousedown", "#edit-tools button", (_, event) => event.preventDefault());

// Switching to another window leaves the editor open.
document.addEventListener("focusout", ({ relatedTarget }) => {
  if (document.hasFocus() && relatedTarget !== editing?.node && !toolbar?.contains(relatedTarget)) commit();
});
addEventListener("pagehide", commit);

function cellBeside(cell, step) {
  const [row, col] = [Number(cell.dataset.row) + (step > 0 ? cell.rowSpan : -1), Number(cell.dataset.col)];
  const covers = (start, span, index) => index >= Number(start) && index < Number(start) + span;
  return all("td", cell.closest("table")).find(
    (each) => covers(each.dataset.row, each.rowSpan, row) && covers(each.dataset.col, each.colSpan, col),
  );
}

document.addEventListener("keydown", (event) => {
  if (!editing || event.isComposing || event.altKey) return;
  const { node } = editing;
  const vertical = event.target === node && node.matches("td") && { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Escape") cancel();
  else if (event.key === "Enter" && !event.shiftKey && event.target === node) commit();
  else if (event.key === "Tab") open(targets()[targets().indexOf(node) + (event.shiftKey ? -1 : 1)], true);
  else if (vertical) open(cellBeside(node, vertical), true);
  else return;
  event.preventDefault();
});
