// The page's image: zoom, pan, turn, the link between boxes and text, and the crop of a retry.

import { all, on, one, stored } from "./dom.js";

const ZOOMS = [1, 2, 3.5];
const PAN_PIXELS = 80;

const [viewer, viewport, svg, paper] = [".viewer", ".viewer .scroll", ".viewer svg", "#paper"].map((each) => one(each));

function start() {
  const { width, height } = svg.viewBox.baseVal;
  const kept = stored(sessionStorage, `view/${one("main").dataset.version}`, { zoom: 0, turns: {}, plain: false });
  const view = kept.get();
  const page = viewer.dataset.page;
  const turn = () => view.turns[page] ?? Number(viewer.dataset.turn);
  const onPaper = (x, y) => new DOMPoint(x, y).matrixTransform(paper.getScreenCTM().inverse());

  function middle() {
    const { x, y, width, height } = viewport.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }

  function markedPlace() {
    const box = one(".mark", svg)?.getBBox();
    return box && new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
  }

  function draw(centre) {
    const [across, down] = turn() % 180 ? [height, width] : [width, height];
    const shift = { 0: [0, 0], 90: [across, 0], 180: [across, down], 270: [0, down] }[turn()];
    svg.setAttribute("viewBox", `0 0 ${across} ${down}`);
    paper.setAttribute("transform", `translate(${shift}) rotate(${turn()})`);
    svg.style.width = `${100 * ZOOMS[view.zoom]}%`;
    svg.style.setProperty("--turn", `${turn()}deg`);
    one("[data-view=turn]").dataset.degrees = turn();
    viewer.classList.toggle("plain", view.plain);
    kept.set(view);
    if (!centre) return;
    const { x, y } = centre.matrixTransform(paper.getScreenCTM());
    viewport.scrollBy(x - middle().x, y - middle().y);
  }

  // The marked place stays in the middle, unless the reviewer has moved away from it.
  function change(what) {
    const { left, right, top, bottom } = viewport.getBoundingClientRect();
    const at = markedPlace()?.matrixTransform(paper.getScreenCTM());
    const visible = at && at.x >= left && at.x <= right && at.y >= top && at.y <= bottom;
    const centre = visible ? markedPlace() : onPaper(middle().x, middle().y);
    if (what === "zoom") view.zoom = (view.zoom + 1) % ZOOMS.length;
    if (what === "boxes") view.plain = !view.plain;
    if (what === "turn") view.turns[page] = (turn() + 90) % 360;
    draw(what !== "boxes" && centre);
    const rotate = one("select[name=rotate]");
    if (what === "turn" && rotate) rotate.value = turn();
  }

  function pan(event) {
    const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    const typing = event.target.closest("input, select, textarea, [contenteditable]");
    if (typing || event.altKey || !(dy || (dx && view.zoom))) return;
    viewport.scrollBy(dx * PAN_PIXELS, dy * PAN_PIXELS);
    event.preventDefault();
  }

  function dragCrop(down) {
    const form = one("form[data-action=retry]:not([hidden])");
    if (!form) return;
    const share = (value) => Math.min(Math.max(value, 0), 1);
    const place = (event) => [share(onPaper(event.x, event.y).x / width), share(onPaper(event.x, event.y).y / height)];
    const [x0, y0] = place(down);
    svg.setPointerCapture(down.pointerId);
    svg.onpointerup = () => {
      svg.onpointermove = svg.onpointerup = null;
      form.elements.crop.focus();
    };
    svg.onpointermove = (move) => {
      const [x1, y1] = place(move);
      const crop = [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
      form.elements.crop.value = crop.map((each) => Math.floor(each * 1000) / 1000).join(", ");
      form.elements.pages.value = page;
      showCrop(form.elements.crop);
    };
  }

  function showCrop(field) {
    const [x = 0, y = 0, across = 0, down = 0] = field.value.split(/[\s,]+/).map((each) => Number(each) || 0);
    const box = { x: x * width, y: y * height, width: across * width, height: down * height };
    for (const [name, value] of Object.entries(box)) one(".crop").setAttribute(name, value);
  }

  on("click", "[data-view]", (button) => change(button.dataset.view));
  on("input", "input[name=crop]", showCrop);
  document.addEventListener("keydown", pan);
  svg.addEventListener("pointerdown", dragCrop);
  const image = Object.assign(new Image(), { src: one("image", svg).getAttribute("href") });
  image.decode().catch(() => viewer.classList.add("failed"));
  draw(markedPlace());
}

if (svg) start();

// A box and its text light up together.
const twins = (part) => all(`[data-element="${part.dataset.element}"]`);
on("pointerover", "[data-element]", (part) => twins(part).forEach((each) => each.classList.add("lit")));
on("pointerout", "[data-element]", (part) => twins(part).forEach((each) => each.classList.remove("lit")));
on("click", "[data-element]", (part) => twins(part).find((each) => each !== part)?.scrollIntoView({ block: "nearest" }));
(one("mark.current") ?? one(".flagged"))?.scrollIntoView({ block: one("#context") ? "nearest" : "center" });
