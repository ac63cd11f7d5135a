/**
 * @typedef {object} Shot One moment of both sides.
 * @property {number} frame
 * @property {number} ms
 * @property {boolean} bad
 * @property {(number | null)[]} images Expected, actual and the mask of what differs; null once a side has ended.
 * @property {number} [pixels]
 * @property {{x: number, y: number, width: number, height: number} | null} [region]
 * @property {{at: number[], colors: string[]} | null} [sample]
 *
 * @typedef {object} Clip
 * @property {number[]} size
 * @property {number[]} frames The first, and one past the last.
 * @property {number[][]} bad
 * @property {Shot[]} shots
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
const scrubber = find("#frame", HTMLInputElement);
const split = find("#split", HTMLInputElement);
const panes = ["expected", "actual", "difference", "swiped"].map((id) => ({
  figure: byId(id),
  view: find(`#${id} .view`, HTMLElement),
  stage: find(`#${id} .stage`, HTMLElement),
  outline: find(`#${id} i`, HTMLElement),
  canvas: find(`#${id} canvas`, HTMLCanvasElement),
}));
const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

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
const shownPane = () => panes[isOn("swipe") ? 3 : 0];
const percent = (/** @type {number} */ share) => `${100 * share}%`;

/** Shows the case that the address names, or else the first. */
async function openCase() {
  const sections = [...document.querySelectorAll("section")];
  const section = sections.find((each) => `#${each.id}` === location.hash) ?? sections[0];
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
  [clip, images] = [opened, loaded];
  byId("player").hidden = false;
  for (const { canvas } of panes) [canvas.width, canvas.height] = opened.size;
  [scrubber.min, scrubber.max] = opened.frames.map(String);
  scrubber.step = "0.5";
  const [kept, all] = [new Set(opened.shots.map((shot) => shot.frame)).size, opened.frames[1] - opened.frames[0]];
  byId("kept").textContent = kept < all ? `${kept} of ${all} frames kept, underlined` : "";
  fit();
  drawMarks();
  show(Math.max(0, opened.shots.findIndex((shot) => shot.bad)));
}

/** @returns {Promise<HTMLImageElement>} */
function load(/** @type {string} */ png) {
  const image = new Image();
  image.src = `data:image/png;base64,${png}`;
  return new Promise((resolve) => (image.onload = image.onerror = () => resolve(image)));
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
  if (byId("kept").textContent) for (const { frame } of clip.shots) mark([frame, frame + 1], canvas.height - 5);
}

/** Shows a shot in every pane, counting round from either end. */
function show(/** @type {number} */ index) {
  if (!clip) return;
  at = (index + clip.shots.length) % clip.shots.length;
  const shot = clip.shots[at];
  const [width, height] = clip.size;
  const [expected, actual, mask] = shot.images.map((number) => (number === null ? undefined : images[number]));
  const edge = Math.round(split.valueAsNumber * width);
  const paint = (/** @type {number} */ pane, /** @type {typeof mask} */ image, left = 0, right = width, alpha = 1) => {
    const pen = panes[pane].canvas.getContext("2d");
    if (!pen || !image || right <= left) return;
    pen.globalAlpha = alpha;
    pen.drawImage(image, left, 0, right - left, height, left, 0, right - left, height);
  };
  for (const { canvas, outline } of panes) {
    canvas.getContext("2d")?.clearRect(0, 0, width, height);
    outline.hidden = !shot.region || !isOn("outline");
    if (!shot.region) continue;
    const box = { left: shot.region.x / width, top: shot.region.y / height };
    const size = { width: shot.region.width / width, height: shot.region.height / height };
    for (const [side, share] of Object.entries({ ...box, ...size })) outline.style.setProperty(side, percent(share));
  }
  paint(0, expected);
  paint(1, actual);
  paint(2, actual ?? expected, 0, width, 0.22);
  paint(2, mask);
  paint(3, expected, 0, edge);
  paint(3, actual, edge, width);
  find("#swiped hr", HTMLElement).style.left = percent(edge / width);
  panes[0].figure.classList.toggle("ended", !expected);
  panes[1].figure.classList.toggle("ended", !actual);

  scrubber.valueAsNumber = shot.frame + 0.5;
  scrubber.ariaValueText = byId("position").textContent = `frame ${shot.frame}`;
  byId("finding").textContent = finding(shot);
  byId("finding").className = shot.bad ? "changed" : "passed";
}

function finding(/** @type {Shot} */ { images: [expected, actual], bad, pixels, region, sample }) {
  if (expected === null || actual === null) return `${expected === null ? "expected" : "actual"} has ended`;
  if (!region || !sample) return bad ? "the sizes differ" : "matches";
  const count = pixels === 1 ? "1 pixel differs" : `${pixels} pixels differ`;
  const where = `${region.width}x${region.height} at ${region.x},${region.y}`;
  return `${count} within ${where}${bad ? "" : ", which is allowed"}; ${sample.at} is ${sample.colors[1]}, not ${sample.colors[0]}`;
}

function play() {
  if (!clip) return;
  byId("play").textContent = "Pause";
  timer = setTimeout(() => {
    show(at + 1);
    play();
  }, Math.min(clip.shots[at].ms, 2000));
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

function nextBad() {
  const shots = clip?.shots ?? [];
  const later = shots.findIndex((shot, index) => shot.bad && index > at);
  goTo(later >= 0 ? later : shots.findIndex((shot) => shot.bad));
}

function setZoom(/** @type {number} */ to) {
  if (!clip) return;
  zoom = to;
  byId("fit").textContent = `${Math.round(100 * zoom)}%`;
  for (const { stage } of panes) [stage.style.width, stage.style.height] = clip.size.map((side) => `${side * zoom}px`);
}

function fit() {
  if (!clip) return;
  fitted = true;
  const { view } = shownPane();
  const most = Math.min((view.offsetWidth - 4) / clip.size[0], (view.offsetHeight - 4) / clip.size[1]);
  setZoom(most >= 1 ? Math.min(Math.floor(most), 16) : most);
}

/** Zooms a step in or out, about the difference if its middle is in view, and otherwise about the middle of the view. */
function zoomBy(/** @type {number} */ way) {
  if (!clip) return;
  const { view } = shownPane();
  const [{ region }, [width, height]] = [clip.shots[at], clip.size];
  const [left, top] = [view.scrollLeft / zoom, view.scrollTop / zoom];
  const [across, down] = [Math.min(view.clientWidth / zoom, width), Math.min(view.clientHeight / zoom, height)];
  const [x, y] = region ? [region.x + region.width / 2, region.y + region.height / 2] : [-1, -1];
  const isInView = x >= left && x <= left + across && y >= top && y <= top + down;
  const middle = isInView ? [x, y] : [left + across / 2, top + down / 2];
  fitted = false;
  setZoom((way > 0 ? ZOOMS.find((step) => step > zoom) : ZOOMS.findLast((step) => step < zoom)) ?? zoom);
  view.scrollTo(middle[0] * zoom - view.clientWidth / 2, middle[1] * zoom - view.clientHeight / 2);
  follow(view);
}

/** Scrolls the other panes to where this one is. */
function follow(/** @type {HTMLElement} */ leader) {
  for (const { view } of panes) if (view !== leader) view.scrollTo(leader.scrollLeft, leader.scrollTop);
}

function toggle(/** @type {string} */ id) {
  byId(id).ariaPressed = String(!isOn(id));
  byId("panes").classList.toggle("swiping", isOn("swipe"));
  if (fitted) fit();
  show(at);
}

/** Each button's id, its keys, and what it does. @type {[string, string[], () => void][]} */
const CONTROLS = [
  ["back", ["ArrowLeft"], () => goTo(at - 1)],
  ["forward", ["ArrowRight"], () => goTo(at + 1)],
  ["play", [" "], () => (timer === undefined ? play() : pause())],
  ["next-bad", ["n"], nextBad],
  ["swipe", ["s"], () => toggle("swipe")],
  ["outline", ["o"], () => toggle("outline")],
  ["zoom-in", ["+", "="], () => zoomBy(1)],
  ["zoom-out", ["-"], () => zoomBy(-1)],
  ["fit", ["0"], fit],
];
for (const [id, , act] of CONTROLS) byId(id).addEventListener("click", act);
addEventListener("keydown", (event) => {
  const control = CONTROLS.find(([, keys]) => keys.includes(event.key));
  const isForFocus = event.target === split || (event.key === " " && event.target instanceof HTMLButtonElement);
  if (!clip || !control || isForFocus || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control[2]();
});

scrubber.addEventListener("input", () => {
  const distances = (clip?.shots ?? []).map((shot) => Math.abs(shot.frame + 0.5 - scrubber.valueAsNumber));
  goTo(distances.lastIndexOf(Math.min(...distances)));
});
split.addEventListener("input", () => show(at));
const backdrop = find("#backdrop", HTMLSelectElement);
backdrop.addEventListener("change", () => (byId("panes").dataset.backdrop = backdrop.value));

for (const { view, stage, figure } of panes) {
  view.addEventListener("scroll", () => view.checkVisibility() && follow(view));
  view.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || event.pointerType === "touch") return;
    if (figure.id !== "swiped") return view.scrollBy(-event.movementX, -event.movementY);
    const box = stage.getBoundingClientRect();
    split.valueAsNumber = (event.clientX - box.left) / box.width;
    show(at);
  });
}

addEventListener("resize", () => {
  if (fitted) fit();
  drawMarks();
});
addEventListener("hashchange", openCase);
openCase();
