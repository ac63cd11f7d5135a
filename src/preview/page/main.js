// Joins the parts of the page to the server and to the controls.

import { Refusal, follow, getJson } from "./api.js";
import { Cache, Clip } from "./clip.js";
import { byId, isOn, short, turn } from "./dom.js";
import { Downloads } from "./downloads.js";
import { Markers } from "./markers.js";
import { Playback } from "./playback.js";
import { Project } from "./project.js";
import { loadTheme, loadView, saveTheme, saveView } from "./saved.js";
import { listenToKeys } from "./shortcuts.js";
import { Sidebar, frames } from "./sidebar.js";
import { Stage } from "./stage.js";
import { showProblem, showState } from "./status.js";
import { Timeline } from "./timeline.js";

/** @import { Loaded, State } from "./api.js" */
/** @import { SavedView } from "./saved.js" */

/** How many frames are fetched ahead of the playhead. */
const AHEAD = 3;
/** After a longer wait for a frame, in milliseconds, those ahead would come too late to be shown. */
const LATE = 40;
const OVERLAYS = ["boxes", "hitboxes", "pivots"];
const TOGGLES = ["checker", "onion", ...OVERLAYS];

/** The path of what is shown. */
let input = "";
/** @type {Loaded | undefined} */
let loaded;
/** Whether a server has `loaded`. Without one no other frame can be drawn, so the playhead stands still. */
let isServed = false;
/** @type {Clip[]} */
let clips = [];
/** There is none until a load has gone well. @type {Playback | undefined} */
let playback;
/** The name of the selected sprite, or of a sprite that has copies. @type {string | undefined} */
let selection;
/** The frame that was last fetched for the stage. @type {number | undefined} */
let requestedFrame;
/** What is on the stage. @type {{ clip: Clip, frame: number } | undefined} */
let painted;
/** The clip whose events were last asked for. @type {Clip | undefined} */
let markedClip;
/** Counts the changes that make a picture on its way out of date. */
let changes = 0;
let isDrawing = false;
let isLate = false;
let isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;

const project = new Project();
const sidebar = new Sidebar();
const timeline = new Timeline(goTo);
const markers = new Markers(goTo);
const stage = new Stage(pick);
const downloads = new Downloads();
const speedMenu = byId("speed", HTMLSelectElement);
const colorInput = byId("color", HTMLInputElement);

/** @param {State | null} state `null` if the server has gone. */
function receive(state) {
  showState(state);
  isServed = Boolean(state?.loaded);
  for (const part of document.querySelectorAll("[data-needs-server]")) part.toggleAttribute("inert", !isServed);
  if (state) {
    const isProject = state.listing !== null;
    // The last picture is of another entry, and must not pass for this one's.
    document.body.classList.toggle("blank", isProject && !state.loaded);
    const isOtherEntry = isProject && state.input !== input;
    if (state.loaded && state.loaded.revision !== loaded?.revision) useLoad(state.input, state.loaded, isOtherEntry);
  }
  if (!isServed && painted) playback?.seek(painted.frame);
  update();
}

/**
 * Changes to a new load. One of the same entry keeps the sequence, the playhead, the loop, the zoom and the selection.
 *
 * @param {string} path @param {Loaded} load @param {boolean} isOtherEntry
 */
function useLoad(path, load, isOtherEntry) {
  const cache = new Cache();
  const names = load.spriteNames;
  input = path;
  loaded = load;
  clips = load.clips.map((facts, index) => new Clip(facts, `${load.revision}/${index}`, cache));
  if (names) sidebar.listSprites(names, (index) => select(names[index] === selection ? undefined : names[index]));
  else sidebar.listSequences(clips, (index) => act((playback) => playback.change(clips[index])));
  byId("hitboxes").hidden = !names;

  if (playback && isOtherEntry) {
    selection = undefined;
    sidebar.list.clearFilter();
    stage.setZoom(load.zoom ?? "fit");
    playback.change(clips[0]);
    return;
  }
  if (playback) {
    const same = clipNamed(playback.clip.name);
    if (same) playback.reload(same);
    else playback.change(clips[0]);
    return;
  }
  playback = new Playback(clips[0], tick);
  downloads.setZoom(load.zoom);
  const saved = loadView(input);
  if (saved) restoreView(playback, saved);
  else if (load.zoom) stage.setZoom(load.zoom);
}

/** @param {string} name */
const clipNamed = (name) => clips.find((clip) => clip.name === name);

/** @param {Playback} playback @returns {SavedView} */
function currentView({ clip, frame, loopEnds, speed }) {
  const toggles = TOGGLES.filter(isOn);
  const color = colorInput.value;
  return { clip: clip.name, frame, loop: loopEnds, isPaused, speed, zoom: stage.zoom, toggles, color, selection };
}

/** @param {Playback} playback @param {SavedView} view */
function restoreView(playback, view) {
  const clip = clipNamed(view.clip);
  if (clip) {
    playback.change(clip);
    playback.loop(view.loop);
    playback.seek(view.frame);
  }
  isPaused = view.isPaused;
  selection = view.selection;
  playback.speed = view.speed;
  speedMenu.value = String(view.speed);
  stage.setZoom(view.zoom);
  for (const id of TOGGLES) turn(id, view.toggles.includes(id));
  colorInput.value = view.color;
  setBehind(isOn("checker"));
}

/** Makes a change that needs the server. @param {(playback: Playback) => unknown} change */
function act(change) {
  if (!playback || !isServed) return;
  change(playback);
  update();
}

/** Brings the whole page up to date. */
function update() {
  if (!playback) return;
  const { clip } = playback;
  // Stills need no clock.
  const isMoving = isServed && !isPaused && clips.some((clip) => clip.count > 1);
  if (isMoving !== playback.playing) playback.play(isMoving);
  byId("play").ariaLabel = isPaused ? "Play" : "Pause";
  const rate = clip.isSheet ? "" : ` · ${short((1000 * clip.count) / clip.duration)} fps`;
  byId("facts").textContent = `${clip.width} × ${clip.height} · ${frames(clip.count)}${rate}`;
  sidebar.list.highlight(loaded?.spriteNames?.findIndex((name) => isCopyOf(name, selection)) ?? clips.indexOf(clip));
  timeline.show(playback);
  downloads.offer(isServed ? clip : undefined);
  changes++;
  if (isServed) void draw(playback);
}

function tick() {
  if (!playback) return;
  sidebar.animate(playback.elapsed);
  if (playback.frame !== requestedFrame) void draw(playback);
}

/** Draws until the stage has caught up, with one frame on its way at a time. @param {Playback} playback */
async function draw(playback) {
  if (isDrawing) return;
  isDrawing = true;
  let drawn;
  while (drawn !== changes) {
    drawn = changes;
    await drawOnce(playback).catch(complain);
  }
  isDrawing = false;
}

/** @param {Playback} playback */
async function drawOnce(playback) {
  const { clip, frame: number } = playback;
  const detail = clip.isSheet || selection !== undefined || OVERLAYS.some(isOn) ? "sprites" : "picture";
  const numbers = isOn("onion") ? [number, playback.neighbour(-1), playback.neighbour(1)] : [number];
  const coming = Promise.all(numbers.map((number) => clip.frame(detail, number)));
  requestedFrame = number;
  if (playback.playing && !isLate) {
    for (const next of playback.upcoming(AHEAD)) {
      if (clip.cache.pending < AHEAD) clip.frame(detail, next).catch(() => {});
    }
  }
  const asked = performance.now();
  const [frame, ...neighbours] = await coming;
  isLate = performance.now() - asked > LATE;
  if (clip !== playback.clip || !isServed) return;

  const selected = frame.sprites.find((sprite) => clip.isSheet || isCopyOf(selection, sprite.name));
  stage.show(frame, neighbours, clip.isSheet, clip.isSheet ? undefined : selected);
  painted = { clip, frame: number };
  sidebar.inspect(clip.isSheet ? "" : selection, selected);
  timeline.show(playback);
  Object.assign(byId("picture").dataset, { frame: number, clip: clip.id });
  void markEvents(clip);
}

/** Asked for after the first picture, which must not wait for it. @param {Clip} clip */
async function markEvents(clip) {
  if (clip === markedClip) return;
  markedClip = clip;
  const events = await getJson(`events/${clip.id}`).catch(complain);
  if (events && clip === markedClip) markers.show(clip, events);
}

/**
 * Whether `name` is `original`, or a copy such as `original#2`.
 *
 * @param {string | undefined} original @param {string | undefined} name
 */
function isCopyOf(original, name) {
  return name !== undefined && (name === original || name.replace(/#\d+$/, "") === original);
}

/**
 * Selects the topmost sprite that draws on a pixel. Another click on that pixel selects the next one down.
 *
 * @param {number[] | undefined} pixel None for a click beside the picture.
 * @param {boolean} isRepeat Whether the last click was at the same place.
 */
async function pick(pixel, isRepeat) {
  if (!pixel || !painted || painted.clip.isSheet) return select(undefined);
  /** @type {string[] | undefined} */
  const names = await getJson(`pick/${painted.clip.id}/${painted.frame}/${pixel.join("/")}`).catch(complain);
  if (!names) return;
  const next = isRepeat ? names.findIndex((name) => name === selection) + 1 : 0;
  select(names[next] ?? names[0]);
}

/** @param {string | undefined} name */
function select(name) {
  act(() => (selection = name));
}

/** Pauses at a frame. @param {number} frame */
function goTo(frame) {
  act((playback) => {
    isPaused = true;
    playback.seek(frame);
  });
}

/** A server that has gone or has moved on is reported by `follow`. @param {unknown} error @returns {undefined} */
function complain(error) {
  if (error instanceof Refusal) showProblem(error.message);
}

/** @param {boolean} checkered */
function setBehind(checkered) {
  turn("checker", checkered);
  byId("paper").classList.toggle("checkered", checkered);
  byId("paper").style.setProperty("--behind", colorInput.value);
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  saveTheme(style.colorScheme);
}

/** @param {1 | -1} direction */
function stepSequence(direction) {
  if (clips.length > 1) sidebar.list.step(direction);
}

/** @param {1 | -1} direction */
function stepEvent(direction) {
  if (playback) markers.step(playback.frame, direction);
}

function dismiss() {
  select(undefined);
  showProblem(null);
}

/** What each button that needs the server does. @type {Record<string, (playback: Playback) => unknown>} */
const PLAYBACK_BUTTONS = {
  play: () => (isPaused = !isPaused),
  previous: (playback) => goTo(playback.neighbour(-1)),
  next: (playback) => goTo(playback.neighbour(1)),
  first: (playback) => goTo(playback.range[0]),
  last: (playback) => goTo(playback.range[1]),
  "loop-from": (playback) => playback.loop({ from: playback.frame }),
  "loop-to": (playback) => playback.loop({ to: playback.frame }),
  "loop-all": (playback) => playback.loop({ from: undefined, to: undefined }),
};
for (const [id, change] of Object.entries(PLAYBACK_BUTTONS)) byId(id).onclick = () => act(change);
for (const id of ["onion", ...OVERLAYS]) byId(id).onclick = () => act(() => turn(id));

byId("zoom-in").onclick = () => stage.stepZoom(1);
byId("zoom-out").onclick = () => stage.stepZoom(-1);
byId("fit").onclick = () => stage.setZoom(isOn("fit") ? 1 : "fit");
byId("checker").onclick = () => setBehind(!isOn("checker"));
byId("theme").onclick = switchTheme;
colorInput.oninput = () => setBehind(false);

// Whoever picks a speed with the pointer expects the arrows to go on changing the sequence.
let isSpeedByPointer = false;
speedMenu.onpointerdown = () => (isSpeedByPointer = true);
speedMenu.onblur = () => (isSpeedByPointer = false);
speedMenu.onchange = () => {
  act((playback) => (playback.speed = Number(speedMenu.value)));
  if (isSpeedByPointer) speedMenu.blur();
};

listenToKeys([
  { keys: ["PageUp"], what: "Previous event", run: () => stepEvent(-1) },
  { keys: ["PageDown"], what: "Next event", run: () => stepEvent(1) },
  { keys: ["ArrowUp"], what: "Previous sequence", run: () => stepSequence(-1) },
  { keys: ["ArrowDown"], what: "Next sequence", run: () => stepSequence(1) },
  { keys: ["/"], what: "Filter the list", run: () => byId("filter").focus() },
  { keys: ["K"], what: "Previous file", run: () => project.list.step(-1) },
  { keys: ["J"], what: "Next file", run: () => project.list.step(1) },
  { keys: ["S"], what: "Filter the files", run: () => byId("file-filter").focus() },
  { keys: ["Escape"], what: "Select nothing", run: dismiss },
]);
addEventListener("pagehide", () => playback && saveView(input, currentView(playback)));
document.documentElement.style.colorScheme = loadTheme() ?? "";
void follow(project, receive);
