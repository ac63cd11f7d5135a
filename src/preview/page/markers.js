// The events under the timeline: a row of dots for each kind.

import { byId, make } from "./dom.js";

/** @import { Events, Marker } from "./api.js" */
/** @import { Clip } from "./clip.js" */

/** Markers of one kind that are closer than this many CSS pixels share a dot, so that none hides another. */
const DOT_SPACING = 8;
/** @type {Record<string, number>} */
const ARROW_STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export class Markers {
  #element = byId("markers");
  #onSeek;
  /** @type {Clip | undefined} */
  #clip;
  /** In the order of their frames. @type {Marker[]} */
  #markers = [];
  /** The kind of each row. @type {string[]} */
  #kinds = [];

  /** @param {(frame: number) => void} onSeek */
  constructor(onSeek) {
    this.#onSeek = onSeek;
    this.#element.onkeydown = (event) => this.#moveFocus(event);
    new ResizeObserver(() => this.#drawDots()).observe(byId("ruler"));
  }

  /** @param {Clip} clip @param {Events} events */
  show(clip, { markers, crowded }) {
    this.#clip = clip;
    this.#markers = markers.toSorted((a, b) => a.frame - b.frame);
    this.#kinds = [...new Set(markers.map((marker) => marker.kind))].sort();
    this.#element.style.setProperty("--rows", String(this.#kinds.length));
    this.#drawDots();

    const legend = this.#kinds.map((kind) => {
      const key = make("span", make("i"), kind);
      key.dataset.event = kind;
      return key;
    });
    if (crowded) legend.push(make("span", "Many sprites: awaited events only"));
    byId("legend").replaceChildren(...legend);
  }

  /** Goes to the nearest marker after or before a frame. @param {number} from @param {1 | -1} direction */
  step(from, direction) {
    const next =
      direction > 0
        ? this.#markers.find(({ frame }) => frame > from)
        : this.#markers.findLast(({ frame }) => frame < from);
    if (next) this.#onSeek(next.frame);
  }

  #drawDots() {
    const clip = this.#clip;
    if (!clip) return;
    const framesPerDot = (DOT_SPACING * clip.count) / this.#element.clientWidth;
    const dots = merged(this.#markers, framesPerDot).map((marker) => this.#makeDot(clip, marker));
    // Tab stops at one dot, and the arrows go on from there.
    if (dots.length > 0) dots[0].tabIndex = 0;
    this.#element.replaceChildren(...dots);
    byId("event").textContent = "";
  }

  /** @param {Clip} clip @param {Marker} marker */
  #makeDot(clip, { kind, frame, sprites, count }) {
    const more = count > 1 ? `, and ${count - 1} more` : "";
    const label = `Frame ${frame}, ${kind}: ${sprites.join(" and ")}${more}`;
    const dot = make("button");
    dot.title = label;
    dot.ariaLabel = label;
    dot.tabIndex = -1;
    dot.dataset.event = kind;
    dot.style.left = clip.along(frame + 0.5);
    dot.style.setProperty("--row", String(this.#kinds.indexOf(kind)));
    dot.onclick = () => this.#onSeek(frame);
    // A click leaves the focus alone, so that the arrows still step by frames.
    dot.onmousedown = (event) => event.preventDefault();
    // A tooltip shows only under a pointer.
    dot.onfocus = () => (byId("event").textContent = label);
    dot.onblur = () => (byId("event").textContent = "");
    return dot;
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const step = ARROW_STEPS[event.key];
    const dot = this.#element.querySelector("button:focus");
    if (!step || !(dot instanceof HTMLElement)) return;
    event.preventDefault();
    event.stopPropagation();
    const next = step > 0 ? dot.nextElementSibling : dot.previousElementSibling;
    if (!(next instanceof HTMLElement)) return;
    dot.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
    next.click();
  }
}

/** Folds each marker into an earlier one of its kind that is too near. @param {Marker[]} markers @param {number} gap */
function merged(markers, gap) {
  const dots = [];
  /** @type {Map<string, Marker>} */
  const lastOfKind = new Map();
  for (const marker of markers) {
    const last = lastOfKind.get(marker.kind);
    if (last && marker.frame - last.frame < gap) {
      last.count += marker.count;
    } else {
      const dot = { ...marker };
      dots.push(dot);
      lastOfKind.set(marker.kind, dot);
    }
  }
  return dots;
}
