// Joins the parts of the page to the server and to the controls.

import { Refusal, download, follow, get } from "./api.js";
import { Cache, Clip } from "./clip.js";
import { byId, definitions, isOn, short, turn } from "./dom.js";
import { Playback } from "./playback.js";
import { Sidebar, frames } from "./sidebar.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/** @import { Show, Sprite, State } from "./api.js" */

/** How many frames are fetched ahead of the playhead. */
const AHEAD = 3;
/** After a longer wait for a frame, in milliseconds, those ahead would come too late to be shown. */
const LATE = 40;
const OVERLAYS = ["boxes", "hitboxes", "pivots"];

/** @type {Show | undefined} */
let show;
/** @type {Clip[]} */
let clips = [];
/** There is none until a load has gone well. @type {Playback | undefined} */
let playback;
/** The name of the selected sprite, or of a sprite that has copies. @type {string | undefined} */
let selection;
/** What is on the stage, if it is still right. @type {number | undefined} */
let shownFrame;
/** Counts the changes that make a picture on its way out of date. */
let changes = 0;
/** Unlike the error of a download, it cannot be dismissed. @type {string | null} */
let loadError = null;
let isDrawing = false;
let isLate = false;
let isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;

const sidebar = new Sidebar();
const timeline = new Timeline((frame) => act((playback) => go(playback, frame)));
const stage = new Stage(pick, async () => {
  const frame = await playback?.clip.frame("sprites", shownFrame ?? playback.frame).catch(complain);
  return frame?.sprites ?? [];
});

/** @param {State | null} state @param {boolean} afresh */
function receive(state, afresh) {
  const [kind, text] = !state ? ["waiting", "Disconnected"] : state.error ? ["bad", "Error"] : ["good", "Live"];
  Object.assign(byId("status"), { textContent: text }).dataset.kind = kind;
  if (!state) return;
  const name = state.input.split(/[\\/]/).findLast(Boolean) ?? state.input;
  Object.assign(byId("title"), { textContent: name, title: state.input });
  document.title = `${state.error ? "Error in " : ""}${name} · spriteanim`;
  loadError = state.error;
  showError(loadError);
  if (state.show && (afresh || state.show.revision !== show?.revision)) load(state.show);
}

/** Keeps the sequence, the playhead, the loop, the zoom and the selection. @param {Show} loaded */
function load(loaded) {
  const [cache, { revision, roles, zoom }] = [new Cache(), loaded];
  show = loaded;
  clips = loaded.clips.map((facts, index) => new Clip(facts, `${revision}/${index}`, cache));
  if (roles) sidebar.listSprites(roles, (index) => select(roles[index] === selection ? undefined : roles[index]));
  else sidebar.listSequences(clips, (index) => act((playback) => playback.change(clips[index])));
  byId("hitboxes").hidden = !roles;
  if (!playback) {
    playback = new Playback(clips[0], tick);
    if (zoom) stage.setZoom(zoom);
    for (const format of ["gif", "apng"]) byId(format, HTMLButtonElement).disabled = false;
  }
  act((playback) => {
    const same = clips.find((clip) => clip.name === playback.clip.name);
    if (same) playback.reload(same);
    else playback.change(clips[0]);
  });
}

/** Makes a change, and brings the whole page up to date with it. @param {(playback: Playback) => unknown} change */
function act(change = () => {}) {
  if (!playback) return;
  change(playback);
  const { clip } = playback;
  // Stills need no clock.
  const isMoving = !isPaused && clips.some((clip) => clip.count > 1);
  if (isMoving !== playback.playing) playback.play(isMoving);
  byId("play").ariaLabel = isPaused ? "Play" : "Pause";
  const rate = clip.isSheet ? "" : ` · ${short((1000 * clip.count) / clip.duration)} fps`;
  byId("facts").textContent = `${clip.width} × ${clip.height} · ${frames(clip.count)}${rate}`;
  sidebar.highlight(show?.roles?.findIndex((role) => isCopyOf(role, selection)) ?? clips.indexOf(clip));
  timeline.show(playback);
  changes++;
  void draw(playback);
}

function tick() {
  if (!playback) return;
  sidebar.animate(playback.elapsed);
  if (playback.frame !== shownFrame) void draw(playback);
}

/** Draws until the stage has caught up, with one frame on its way at a time. @param {Playback} playback */
async function draw(playback) {
  if (isDrawing) return;
  isDrawing = true;
  for (let drawn = -1; drawn !== changes; ) {
    drawn = changes;
    await drawOnce(playback).catch(complain);
  }
  isDrawing = false;
}

/** @param {Playback} playback */
async function drawOnce(playback) {
  const { clip, frame: number } = playback;
  const detail = clip.isSheet || selection !== undefined || OVERLAYS.some(isOn) ? "sprites" : "picture";
  const numbers = isOn("onion") ? [playback.neighbour(-1), number, playback.neighbour(1)] : [number];
  const coming = Promise.all(numbers.map((number) => clip.frame(detail, number)));
  shownFrame = number;
  for (const next of playback.playing && !isLate ? playback.upcoming(AHEAD) : []) {
    if (clip.cache.pending < AHEAD) clip.frame(detail, next).catch(() => {});
  }
  const asked = performance.now();
  const neighbours = await coming;
  isLate = performance.now() - asked > LATE;
  if (clip !== playback.clip) return;
  const [frame] = neighbours.splice(numbers.length >> 1, 1);
  const selected = frame.sprites.find((sprite) => clip.isSheet || isCopyOf(selection, sprite.name));
  stage.show(frame, neighbours, clip.isSheet, clip.isSheet ? undefined : selected);
  sidebar.inspect(clip.isSheet ? "" : selection, selected);
  timeline.show(playback);
  Object.assign(byId("picture").dataset, { frame: number, clip: clip.id });
  void markEvents(clip);
}

/** @type {Clip | undefined} */
let marked;

/** Asked for after the first picture, which must not wait for it. @param {Clip} clip */
async function markEvents(clip) {
  if (clip === marked) return;
  marked = clip;
  const events = await get(`events/${clip.id}`)
    .then((response) => response.json())
    .catch(complain);
  if (events && clip === marked) timeline.mark(clip, events);
}

/**
 * Whether `name` is `role`, or a copy such as `role#2`.
 *
 * @param {string | undefined} role @param {string | undefined} name
 */
function isCopyOf(role, name) {
  return name !== undefined && (name === role || name.replace(/#\d+$/, "") === role);
}

/** Selects the first sprite, or the one after the selected one. @param {Sprite[]} under */
function pick(under) {
  select(under[(under.findIndex((sprite) => sprite.name === selection) + 1) % under.length]?.name);
}

/** @param {string | undefined} name */
function select(name) {
  act(() => (selection = name));
}

/** @param {Playback} playback @param {number} frame */
function go(playback, frame) {
  isPaused = true;
  playback.seek(frame);
}

/** @param {string | null} text */
function showError(text) {
  Object.assign(byId("error"), { hidden: !text, textContent: text?.trimEnd() });
}

/** A server that has gone or has moved on is reported by `follow`. @param {unknown} error @returns {undefined} */
function complain(error) {
  if (error instanceof Refusal) showError(error.message);
}

/** @param {Clip} clip @param {string} format */
async function save(clip, format) {
  const button = byId(format, HTMLButtonElement);
  Object.assign(button, { disabled: true, ariaBusy: "true" });
  await download(`${format}/${clip.id}`).catch(complain);
  Object.assign(button, { disabled: false, ariaBusy: "false" });
}

/** @param {boolean} checkered */
function setBehind(checkered) {
  turn("checker", checkered);
  byId("paper").classList.toggle("checkered", checkered);
  byId("paper").style.setProperty("--behind", byId("color", HTMLInputElement).value);
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** What each button does. @type {Record<string, (playback: Playback) => unknown>} */
const BUTTONS = {
  play: () => (isPaused = !isPaused),
  previous: (playback) => go(playback, playback.neighbour(-1)),
  next: (playback) => go(playback, playback.neighbour(1)),
  first: (playback) => go(playback, playback.range[0]),
  last: (playback) => go(playback, playback.range[1]),
  "loop-from": (playback) => playback.loop({ from: playback.frame }),
  "loop-to": (playback) => playback.loop({ to: playback.frame }),
  "loop-all": (playback) => playback.loop({ from: undefined, to: undefined }),
  "zoom-in": () => stage.stepZoom(1),
  "zoom-out": () => stage.stepZoom(-1),
  fit: () => stage.setZoom(isOn("fit") ? 1 : "fit"),
  checker: () => setBehind(!isOn("checker")),
  gif: (playback) => save(playback.clip, "gif"),
  apng: (playback) => save(playback.clip, "apng"),
  ...Object.fromEntries(["onion", ...OVERLAYS].map((id) => [id, () => turn(id)])),
};

/** @param {number} steps */
const stepSequence = (steps) =>
  act((playback) => playback.change(clips[(clips.indexOf(playback.clip) + steps + clips.length) % clips.length]));

/** The keys that have no button. @type {Map<string, [what: string, run: () => void]>} */
const keys = new Map([
  ["ArrowUp", ["Previous sequence", () => clips.length > 1 && stepSequence(-1)]],
  ["ArrowDown", ["Next sequence", () => clips.length > 1 && stepSequence(1)]],
  ["Escape", ["Select nothing", () => [select(undefined), showError(loadError)]]],
]);

function listenToKeys() {
  const spell = (/** @type {string} */ key) =>
    ({ ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" })[key] ?? key;
  /** @type {[string, string][]} */
  const rows = [...keys].map(([key, [what]]) => [what, spell(key)]);
  const buttons = ["footer", "main", "header"].flatMap((part) => [...document.querySelectorAll(`${part} [data-key]`)]);
  for (const button of /** @type {HTMLElement[]} */ (buttons).reverse()) {
    const own = button.dataset.key?.split(" ") ?? [];
    const what = button.id === "play" ? "Play or pause" : (button.ariaLabel ?? button.textContent ?? "");
    own.forEach((key) => keys.set(key, [what, () => button.click()]));
    button.title = `${what} (${spell(own[0])})`;
    rows.unshift([what, own.map(spell).join(" or ")]);
  }
  byId("keys").append(...definitions(rows));

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTyping = target instanceof Element && target.matches("select, input[type=number]");
    // Brackets need AltGr on many keyboards, which Windows reports as Ctrl and Alt.
    const isChord = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && key.length > 1);
    const shortcut = keys.get(key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key);
    if (!shortcut || isTyping || isChord) return;
    if (key !== "Escape") event.preventDefault();
    shortcut[1]();
  });
}

for (const [id, change] of Object.entries(BUTTONS)) byId(id).onclick = () => act(change);
byId("theme").onclick = switchTheme;
byId("color").oninput = () => setBehind(false);
const speed = byId("speed", HTMLSelectElement);
speed.onchange = () => act((playback) => (playback.speed = Number(speed.value)));
listenToKeys();
void follow(receive);
