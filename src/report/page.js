/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 *
 * @typedef {object} Moment A stretch of time in which neither side changes.
 * @property {number} frame
 * @property {number} ms
 * @property {boolean} bad
 * @property {(number | null)[]} images Expected and actual, null once ended; then, if both are there, the mask.
 * @property {number} [pixels] How many are off.
 * @property {number} [forgiven] How many more differ, within the tolerance or where nothing is compared.
 * @property {Box | null} [region]
 * @property {{at: number[], colors: string[]}} [sample] The first pixel that is off.
 *
 * @typedef {object} Clip
 * @property {number[]} size
 * @property {number[]} frames The first, and one past the last.
 * @property {number[][]} bad
 * @property {number} tolerance
 * @property {number} allowed How many pixels of a frame may be off.
 * @property {Box[]} ignored
 * @property {Moment[]} moments
 * @property {string[]} images PNG files in base 64.
 */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${selector}`);
}

const byId = (/** @type {string} */ id) => find(`#${id}`, HTMLElement);
const paneOf = (/** @type {string} */ id) => ({
  figure: byId(id),
  view: find(`#${id} .view`, HTMLElement),
  stage: find(`#${id} .stage`, HTMLElement),
  outline: find(`#${id} i`, HTMLElement),
  canvas: find(`#${id} canvas`, HTMLCanvasElement),
});
/** @typedef {ReturnType<typeof paneOf>} Pane */

const scrubber = find("#frame", HTMLInputElement);
const split = find("#split", HTMLInputElement);
const backdrop = find("#backdrop", HTMLSelectElement);
const dots = find("#dots", HTMLCanvasElement);
const expectedPane = paneOf("expected");
const actualPane = paneOf("actual");
const differencePane = paneOf("difference");
const swipedPane = paneOf("swiped");
const panes = [expectedPane, actualPane, differencePane, swipedPane];

const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const LARGEST_FITTED_ZOOM = 16;
/** A pixel that is off is drawn at least this many screen pixels across, whatever the zoom. */
const SMALLEST_DOT = 3;
/** What a view's border and padding take from each of its sides. The padding leaves room for an outline. */
const VIEW_EDGES = 20;
/** How strongly the picture shows behind the difference. */
const FADED = 0.22;
const LONGEST_HOLD_MS = 2000;

/** @type {Clip | undefined} */
let clip;
/** @type {HTMLImageElement[]} */
let images = [];
let at = 0;
let zoom = 1;
let fitted = true;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

const isOn = (/** @type {string} */ id) => byId(id).ariaPressed === "true";
const shownPane = () => (isOn("swipe") ? swipedPane : expectedPane);
const percent = (/** @type {number} */ share) => `${100 * share}%`;
const counted = (/** @type {number} */ count) => (count === 1 ? "1 pixel" : `${count} pixels`);
const boxText = (/** @type {Box} */ box) => `${box.width}x${box.height} at ${box.x},${box.y}`;

/** Shows the case that the address names, or else the first that has pictures. */
async function openCase() {
  const sections = [...document.querySelectorAll("section")];
  const named = sections.find((each) => `#${each.id}` === location.hash);
  const section = named ?? sections.find((each) => each.querySelector("script")) ?? sections[0];
  for (const each of sections) each.hidden = each !== section;
  for (const link of document.querySelectorAll("a")) link.ariaCurrent = String(link.hash === `#${section.id}`);
  pause();
  clip = undefined;
  byId("player").hidden = true;
  const data = section.querySelector("script")?.textContent;
  if (!data) return;

  const opened = /** @type {Clip} */ (JSON.parse(data));
  const loaded = await Promise.all(opened.images.map(load));
  if (section.hidden) return;
  clip = opened;
  images = loaded;
  byId("player").hidden = false;
  for (const { canvas } of panes) [canvas.width, canvas.height] = opened.size;
  [scrubber.min, scrubber.max] = opened.frames.map(String);
  scrubber.step = "0.5";
  const kept = new Set(opened.moments.map((moment) => moment.frame)).size;
  const all = opened.frames[1] - opened.frames[0];
  byId("kept").textContent = kept < all ? `${kept} of ${all} frames kept, underlined` : "";
  showRules(opened);
  drawMarks();
  at = Math.max(0, opened.moments.findIndex((moment) => moment.bad));
  fit();
}

/** @returns {Promise<HTMLImageElement>} */
function load(/** @type {string} */ png) {
  const image = new Image();
  image.src = `data:image/png;base64,${png}`;
  return new Promise((resolve) => (image.onload = image.onerror = () => resolve(image)));
}

/** Says what the comparison forgave, and hatches what it left out. */
function showRules(/** @type {Clip} */ { tolerance, allowed, ignored }) {
  const rules = [];
  if (tolerance > 0) rules.push(`a tolerance of ${tolerance}`);
  if (allowed > 0) rules.push(`${counted(allowed)} a frame allowed`);
  if (ignored.length > 0) rules.push(`${ignored.map(boxText).join(" and ")} ignored (hatched)`);
  byId("rules").hidden = rules.length === 0;
  byId("rules").textContent = `Compared with ${rules.join("; ")}.`;
  for (const old of document.querySelectorAll(".ignored")) old.remove();
  for (const { stage } of panes) {
    for (const box of ignored) {
      const hatching = stage.appendChild(document.createElement("div"));
      hatching.className = "ignored";
      place(hatching, box);
    }
  }
}

/** Lays an element over the part of a box that is on the canvas. */
function place(/** @type {HTMLElement} */ element, /** @type {Box} */ box) {
  if (!clip) return;
  const [width, height] = clip.size;
  element.style.left = percent(Math.min(box.x, width) / width);
  element.style.top = percent(Math.min(box.y, height) / height);
  element.style.width = percent(Math.max(0, Math.min(box.width, width - box.x)) / width);
  element.style.height = percent(Math.max(0, Math.min(box.height, height - box.y)) / height);
}

function drawMarks() {
  const canvas = find("#marks", HTMLCanvasElement);
  const pen = canvas.getContext("2d");
  if (!clip || !pen) return;
  canvas.width = canvas.clientWidth;
  const [first, end] = clip.frames;
  const x = (/** @type {number} */ frame) => Math.round(((frame - first) / (end - first)) * canvas.width);
  const mark = (/** @type {number[]} */ [from, to], /** @type {number} */ top) =>
    pen.fillRect(Math.min(x(from), canvas.width - 2), top, Math.max(2, x(to) - x(from)), canvas.height);
  pen.fillStyle = "#f0457a";
  for (const stretch of clip.bad) mark(stretch, 0);
  pen.fillStyle = "#4d9bff";
  if (byId("kept").textContent) for (const { frame } of clip.moments) mark([frame, frame + 1], canvas.height - 5);
}

/** The expected picture, the actual one and the mask, as far as the current moment has them. */
function pictures() {
  return (clip?.moments[at].images ?? []).map((number) => (number === null ? undefined : images[number]));
}

/**
 * Draws the columns of a picture from `left` up to `right`.
 * @param {Pane} pane
 * @param {HTMLImageElement | undefined} image
 */
function paint({ canvas }, image, { left = 0, right = canvas.width, alpha = 1 } = {}) {
  const pen = canvas.getContext("2d");
  if (!pen || !image || right <= left) return;
  pen.globalAlpha = alpha;
  pen.drawImage(image, left, 0, right - left, canvas.height, left, 0, right - left, canvas.height);
}

function clear(/** @type {Pane} */ { canvas }) {
  canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
}

/** Shows a moment in every pane, counting round from either end. */
function show(/** @type {number} */ index) {
  if (!clip) return;
  at = (index + clip.moments.length) % clip.moments.length;
  const moment = clip.moments[at];
  const [expected, actual, mask] = pictures();
  for (const pane of panes) {
    clear(pane);
    pane.outline.hidden = !moment.region || !isOn("outline");
    if (moment.region) place(pane.outline, moment.region);
  }
  paint(expectedPane, expected);
  paint(actualPane, actual);
  paint(differencePane, actual ?? expected, { alpha: FADED });
  paint(differencePane, mask);
  drawDots(mask);
  drawSwipe();
  for (const [side, name] of ["expected", "actual"].entries()) {
    const absence = moment.images[side] === null ? absenceOf(side) : "";
    find(`#${name} .stage`, HTMLElement).dataset.absence = absence;
    byId(`swiped-${name}`).textContent = absence && ` (${absence})`;
  }

  scrubber.valueAsNumber = moment.frame + 0.5;
  scrubber.ariaValueText = byId("position").textContent = `frame ${moment.frame}`;
  byId("finding").textContent = finding(moment);
  byId("finding").className = moment.bad ? "changed" : "passed";
}

/** Why a side has no picture. */
function absenceOf(/** @type {number} */ side) {
  return clip?.moments.some((moment) => moment.images[side] !== null) ? "ended" : "nothing";
}

/** Below a certain zoom, gives each block of pixels that has one off a dot large enough to see. */
function drawDots(/** @type {HTMLImageElement | undefined} */ mask) {
  const block = Math.ceil(SMALLEST_DOT / zoom);
  const pen = dots.getContext("2d", { willReadFrequently: true });
  dots.hidden = !mask || block === 1;
  if (!mask || !pen || dots.hidden) return;
  dots.width = mask.width;
  dots.height = mask.height;
  pen.drawImage(mask, 0, 0);
  const pixels = new Uint32Array(pen.getImageData(0, 0, mask.width, mask.height).data.buffer);
  dots.width = Math.ceil(mask.width / block);
  dots.height = Math.ceil(mask.height / block);
  const image = pen.createImageData(dots.width, dots.height);
  const blocks = new Uint32Array(image.data.buffer);
  for (let y = 0; y < mask.height; y++) {
    const row = Math.floor(y / block) * dots.width;
    for (let x = 0; x < mask.width; x++) blocks[row + Math.floor(x / block)] |= pixels[y * mask.width + x];
  }
  pen.putImageData(image, 0, 0);
  dots.style.width = `${dots.width * block * zoom}px`;
  dots.style.height = `${dots.height * block * zoom}px`;
}

/** The slider spans the columns that are in view, so the divider never leaves it. */
function drawSwipe() {
  if (!clip) return;
  const [expected, actual] = pictures();
  const { x, width } = inView(swipedPane);
  const wanted = Math.round(x + split.valueAsNumber * width);
  const edge = Math.max(Math.ceil(x), Math.min(wanted, Math.floor(x + width)));
  clear(swipedPane);
  paint(swipedPane, expected, { right: edge });
  paint(swipedPane, actual, { left: edge });
  find("#swiped hr", HTMLElement).style.left = percent(edge / clip.size[0]);
}

function finding(/** @type {Moment} */ { images, bad, pixels = 0, forgiven = 0, region, sample }) {
  const side = images.indexOf(null);
  if (side >= 0) {
    const name = side === 0 ? "expected" : "actual";
    return absenceOf(side) === "ended" ? `${name} has ended` : `there is nothing on the ${name} side`;
  }
  const others = forgiven > 0 ? `${counted(forgiven)} within the tolerance or ignored` : "";
  if (!region || !sample) return bad ? "the sizes differ" : `matches${others && `, but for ${others}`}`;
  const count = `${counted(pixels)} ${pixels === 1 ? "differs" : "differ"} within ${boxText(region)}`;
  const example = `${sample.at} is ${sample.colors[1]}, not ${sample.colors[0]}`;
  return `${count}${bad ? "" : ", which is allowed"}; ${example}${others && `; ${others}`}`;
}

function play() {
  if (!clip) return;
  byId("play").textContent = "Pause";
  const advance = () => {
    show(at + 1);
    play();
  };
  timer = setTimeout(advance, Math.min(clip.moments[at].ms, LONGEST_HOLD_MS));
}

function pause() {
  clearTimeout(timer);
  timer = undefined;
  byId("play").textContent = "Play";
}

function goTo(/** @type {number} */ index) {
  pause();
  show(index);
}

/** Goes to the next bad moment, and brings its difference into view. */
function nextBad() {
  const moments = clip?.moments ?? [];
  const later = moments.findIndex((moment, index) => moment.bad && index > at);
  goTo(later >= 0 ? later : moments.findIndex((moment) => moment.bad));
  const point = differencePoint();
  if (point && !isNearMiddle(point)) centreOn(point);
}

/** The part of the canvas that a pane has in view. @returns {Box} */
function inView(/** @type {Pane} */ { view, stage }) {
  const outer = view.getBoundingClientRect();
  const inner = stage.getBoundingClientRect();
  const left = Math.max(outer.left + view.clientLeft, inner.left);
  const top = Math.max(outer.top + view.clientTop, inner.top);
  const right = Math.min(outer.left + view.clientLeft + view.clientWidth, inner.right);
  const bottom = Math.min(outer.top + view.clientTop + view.clientHeight, inner.bottom);
  return {
    x: (left - inner.left) / zoom,
    y: (top - inner.top) / zoom,
    width: (right - left) / zoom,
    height: (bottom - top) / zoom,
  };
}

const middleOf = (/** @type {Box} */ box) => [box.x + box.width / 2, box.y + box.height / 2];

/** Whether a point of the canvas is in the middle `share` of the view, both ways. */
function isNearMiddle(/** @type {number[]} */ [x, y], share = 0.5) {
  const box = inView(shownPane());
  const [middleX, middleY] = middleOf(box);
  return Math.abs(x - middleX) <= (share * box.width) / 2 && Math.abs(y - middleY) <= (share * box.height) / 2;
}

/** The middle of the difference if all of it fits in a view at this zoom, and otherwise a pixel that is off. */
function differencePoint(atZoom = zoom) {
  const { region, sample } = clip?.moments[at] ?? {};
  if (!region || !sample) return undefined;
  const { view } = shownPane();
  const fits = region.width * atZoom <= view.clientWidth && region.height * atZoom <= view.clientHeight;
  return fits ? middleOf(region) : sample.at.map((place) => place + 0.5);
}

/** Scrolls every pane to have a point of the canvas in its middle. */
function centreOn(/** @type {number[]} */ [x, y]) {
  const { view, stage } = shownPane();
  view.scrollTo(stage.offsetLeft + x * zoom - view.clientWidth / 2, stage.offsetTop + y * zoom - view.clientHeight / 2);
  follow(view);
}

/** Scrolls the other panes to where this one is. */
function follow(/** @type {HTMLElement} */ leader) {
  for (const { view } of panes) if (view !== leader) view.scrollTo(leader.scrollLeft, leader.scrollTop);
  if (isOn("swipe")) drawSwipe();
}

function setZoom(/** @type {number} */ to) {
  if (!clip) return;
  zoom = to;
  byId("fit").textContent = `${Math.round(100 * zoom)}%`;
  for (const { stage } of panes) [stage.style.width, stage.style.height] = clip.size.map((side) => `${side * zoom}px`);
  show(at);
}

function fit() {
  if (!clip) return;
  fitted = true;
  const { view } = shownPane();
  const most = Math.min((view.offsetWidth - VIEW_EDGES) / clip.size[0], (view.offsetHeight - VIEW_EDGES) / clip.size[1]);
  setZoom(most >= 1 ? Math.min(Math.floor(most), LARGEST_FITTED_ZOOM) : most);
}

/** Zooms a step in or out, about the difference if that is in view, and otherwise about the middle of the view. */
function zoomBy(/** @type {number} */ way) {
  const next = (way > 0 ? ZOOMS.find((step) => step > zoom) : ZOOMS.findLast((step) => step < zoom)) ?? zoom;
  const difference = differencePoint(next);
  const middle = difference && isNearMiddle(difference, 1) ? difference : middleOf(inView(shownPane()));
  fitted = false;
  setZoom(next);
  centreOn(middle);
}

function toggle(/** @type {string} */ id) {
  byId(id).ariaPressed = String(!isOn(id));
  show(at);
}

/** Changes between three panes and one, and keeps the same place in view. */
function toggleSwipe() {
  const difference = differencePoint();
  const middle = difference && isNearMiddle(difference, 1) ? difference : middleOf(inView(shownPane()));
  toggle("swipe");
  byId("panes").classList.toggle("swiping", isOn("swipe"));
  if (fitted) fit();
  centreOn(middle);
}

/** Each button's id, its keys, and what it does. @type {[string, string[], () => void][]} */
const CONTROLS = [
  ["back", ["ArrowLeft"], () => goTo(at - 1)],
  ["forward", ["ArrowRight"], () => goTo(at + 1)],
  ["play", [" "], () => (timer === undefined ? play() : pause())],
  ["next-bad", ["n"], nextBad],
  ["swipe", ["s"], toggleSwipe],
  ["outline", ["o"], () => toggle("outline")],
  ["zoom-in", ["+", "="], () => zoomBy(1)],
  ["zoom-out", ["-"], () => zoomBy(-1)],
  ["fit", ["0"], fit],
];
for (const [id, , act] of CONTROLS) byId(id).addEventListener("click", act);

// A control that was reached with Tab keeps the keys that work it. One that was clicked gives the focus up.
addEventListener("click", (event) => {
  const isControl = event.target instanceof HTMLButtonElement || event.target instanceof HTMLInputElement;
  if (isControl && event.detail > 0) event.target.blur();
});
split.addEventListener("pointerup", () => split.blur());
addEventListener("keydown", (event) => {
  const control = CONTROLS.find(([, keys]) => keys.includes(event.key));
  const movesSlider = event.target === split && event.key.startsWith("Arrow");
  const pressesButton = event.target instanceof HTMLButtonElement && event.key === " ";
  if (!clip || !control || movesSlider || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control[2]();
});

scrubber.addEventListener("input", () => {
  const distances = (clip?.moments ?? []).map((moment) => Math.abs(moment.frame + 0.5 - scrubber.valueAsNumber));
  goTo(distances.lastIndexOf(Math.min(...distances)));
});
split.addEventListener("input", drawSwipe);
backdrop.addEventListener("change", () => (byId("panes").dataset.backdrop = backdrop.value));

for (const pane of panes) {
  const { view, stage } = pane;
  view.addEventListener("scroll", () => view.checkVisibility() && follow(view));
  view.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || event.pointerType === "touch") return;
    if (pane !== swipedPane) return view.scrollBy(-event.movementX, -event.movementY);
    const { x, width } = inView(pane);
    split.valueAsNumber = ((event.clientX - stage.getBoundingClientRect().left) / zoom - x) / width;
    drawSwipe();
  });
}

addEventListener("resize", () => {
  if (fitted) fit();
  drawMarks();
});
addEventListener("hashchange", openCase);
openCase();
