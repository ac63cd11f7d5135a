// What the server says, and how to ask it.

/**
 * @typedef {object} State
 * @property {number} revision
 * @property {string} root The path given on the command line.
 * @property {number | null} listing The revision of the list of entries; null if there is no list.
 * @property {number | null} entry The number of the entry that it is about; null if none is chosen.
 * @property {string} input The path of that entry, or else the root.
 * @property {string | null} error
 * @property {Loaded | null} loaded
 *
 * @typedef {{ number: number, name: string, isFolder: boolean }} Entry What a search found.
 * @typedef {{ summary: string, hasLosses: boolean }} Written What a download holds.
 *
 * @typedef {object} Loaded The last good load.
 * @property {number} revision No other load has the same, even of another server.
 * @property {number | null} zoom The zoom given on the command line.
 * @property {string[] | null} spriteNames The names of a scene's sprites; null for a sheet.
 * @property {ClipFacts[]} clips
 *
 * @typedef {object} ClipFacts Times are in milliseconds.
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {number} first
 * @property {number} last
 * @property {boolean} isShort Whether it lacks some of the range of frames that the user asked for.
 * @property {number} offset When its first frame begins in a full run. Its other times count from then.
 * @property {number} duration
 * @property {number[] | null} starts When each frame begins; null if they are evenly spaced.
 *
 * @typedef {[left: number, top: number, right: number, bottom: number]} Box
 *
 * @typedef {object} Sprite
 * @property {string} name
 * @property {[number, number] | null} position
 * @property {string | null} sheet
 * @property {number | null} cell
 * @property {string | null} sequence
 * @property {boolean} visible
 * @property {Box} bounds
 * @property {Box | null} hitbox
 * @property {[number, number]} pivot
 *
 * @typedef {{ kind: string, frame: number, sprites: string[], count: number }} Marker
 * @typedef {{ markers: Marker[], crowded: boolean }} Events
 */

/** The server would not do what was asked, and says why. */
export class Refusal extends Error {}

/** The status of a request about a load that a newer one has replaced. */
const GONE = 410;
/** How often a server that has gone is looked for, in milliseconds. */
const RETRY_DELAY = 1000;

/** @param {string} path @param {AbortSignal} [signal] */
export async function get(path, signal) {
  const response = await fetch(path, { signal });
  if (response.ok) return response;
  throw new (response.status === GONE ? Error : Refusal)(await response.text());
}

/** @param {string} path @param {AbortSignal} [signal] */
export async function getJson(path, signal) {
  const response = await get(path, signal);
  return response.json();
}

/** For megabytes, Chromium does this faster than `arrayBuffer()`. @param {Response} response */
export async function bytesOf({ body, headers }) {
  const bytes = new Uint8Array(Number(headers.get("Content-Length")));
  const reader = body?.getReader();
  let filled = 0;
  for (;;) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) return bytes.buffer;
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
}

/**
 * Tells of every load of the chosen entry, and with `null` that the server has gone. A hidden page asks nothing,
 * since a browser has only six connections for all its tabs.
 *
 * @param {import("./project.js").Project} project
 * @param {(state: State | null) => void} tell
 */
export async function follow(project, tell) {
  /** The revision that was told last; 0 for none, and `null` once the server has gone. @type {number | null} */
  let known = 0;
  let asking = new AbortController();
  document.addEventListener("visibilitychange", () => document.hidden && asking.abort());
  project.onChoose = () => {
    known = 0;
    asking.abort();
  };
  for (;;) {
    if (document.hidden) await new Promise((go) => document.addEventListener("visibilitychange", go, { once: true }));
    asking = new AbortController();
    const entry = project.number;
    /** @type {State | null} */
    const state = await nextState(project, known ?? 0, asking.signal).catch(() => null);
    if (asking.signal.aborted) continue;
    // A new list may have brought the chosen entry, or another server's number for it.
    if (state && entry !== project.number) {
      known = 0;
      continue;
    }
    /** @type {number | null} */
    const revision = state?.revision ?? null;
    if (revision !== known) tell(state && project.show(state));
    known = revision;
    if (!state) await new Promise((go) => setTimeout(go, RETRY_DELAY));
  }
}

/** @param {import("./project.js").Project} project @param {number} known @param {AbortSignal} signal */
async function nextState(project, known, signal) {
  const entry = project.number === undefined ? "" : `/${project.number}`;
  /** @type {State} */
  const state = await getJson(`state/${known}${entry}`, signal);
  await project.catchUp(state);
  return state;
}

/** A frame, kept in the packet that it came in; packet.rs gives the layout. */
export class Frame {
  /** @param {ArrayBuffer} packet */
  constructor(packet) {
    const length = new DataView(packet).getUint32(0, true);
    /** @type {{ width: number, height: number, colors: number, sprites: Sprite[] }} */
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(packet, 4, length)));
    this.width = header.width;
    this.height = header.height;
    this.sprites = header.sprites;
    this.palette = new Uint32Array(packet, 4 + length, header.colors);
    this.pixels = new Uint8ClampedArray(packet, 4 + length + 4 * header.colors);
  }

  /** Its colours. @param {ImageData} [spare] Memory to use again, if it is the right size. */
  image(spare) {
    const { width, height, palette, pixels } = this;
    const image = spare?.width === width && spare.height === height ? spare : new ImageData(width, height);
    if (palette.length === 0) {
      image.data.set(pixels);
    } else {
      const colors = new Uint32Array(image.data.buffer);
      for (let at = 0; at < colors.length; at++) colors[at] = palette[pixels[at]];
    }
    return image;
  }
}
