// The ruler, the loop, the playhead and the events.

import { byId, make, short } from "./dom.js";

/** @import { Events } from "./api.js" */
/** @import { Clip } from "./clip.js" */
/** @import { Playback } from "./playback.js" */

/** The least room for a number on the ruler, in CSS pixels. */
const LABEL_WIDTH = 52;
const LABEL_STEPS = [1, 10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]);

export class Timeline {
  #scrub = byId("scrub", HTMLInputElement);
  #number = byId("frame", HTMLInputElement);
  /** @type {Clip | undefined} */
  #clip;

  /** @param {(frame: number) => void} onSeek */
  constructor(onSeek) {
    this.onSeek = onSeek;
    for (const input of [this.#scrub, this.#number]) {
      input.oninput = () => input.value !== "" && onSeek(input.valueAsNumber);
    }
    // The playhead must stop before a number can be typed over it.
    this.#number.onfocus = () => onSeek(this.#number.valueAsNumber);
    this.#number.onblur = () => (this.#number.value = this.#scrub.value);
    this.#number.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && this.#number.blur());
    new ResizeObserver(() => this.#drawRuler()).observe(byId("timeline"));
  }

  /** @param {Playback} playback */
  show({ clip, frame, range: [from, to] }) {
    if (clip !== this.#clip) {
      this.#clip = clip;
      for (const input of [this.#scrub, this.#number]) Object.assign(input, { min: clip.first, max: clip.last });
      this.#scrub.style.setProperty("--frame-width", `${100 / clip.count}%`);
      this.#drawRuler();
    }
    this.#scrub.value = String(frame);
    if (document.activeElement !== this.#number) this.#number.value = String(frame);
    const seconds = (/** @type {number} */ time) => (time / 1000).toFixed(2);
    const isWhole = from === clip.first && to === clip.last;
    const looping = isWhole ? "" : ` · looping ${from}–${to}`;
    byId("clock").textContent = `${seconds(clip.start(frame))} / ${seconds(clip.duration)} s${looping}`;
    byId("loop").hidden = byId("loop-all", HTMLButtonElement).disabled = isWhole;
    Object.assign(byId("loop").style, { left: along(clip, from), width: along(clip, clip.first + to + 1 - from) });
  }

  /** @param {Clip} clip @param {Events} events */
  mark(clip, { marks, crowded }) {
    const buttons = marks.map(({ kind, frame, sprites, count }) => {
      const button = make("button");
      const more = count > 1 ? `, and ${count - 1} more` : "";
      button.title = button.ariaLabel = `Frame ${frame}, ${kind}: ${sprites.join(" and ")}${more}`;
      button.tabIndex = -1;
      button.dataset.event = kind;
      button.style.left = along(clip, frame + 0.5);
      button.onclick = () => this.onSeek(frame);
      return button;
    });
    byId("marks").replaceChildren(...buttons);
    const keys = [...new Set(marks.map((mark) => mark.kind))].sort().map((kind) => {
      const key = make("span", make("i"), kind);
      key.dataset.event = kind;
      return key;
    });
    byId("legend").replaceChildren(...keys, ...(crowded ? [make("span", "Many sprites: awaited events only")] : []));
  }

  #drawRuler() {
    const clip = this.#clip;
    if (!clip) return;
    const frameWidth = byId("ruler").clientWidth / clip.count;
    const step = LABEL_STEPS.find((step) => step * frameWidth >= LABEL_WIDTH) ?? clip.count;
    const labels = [];
    for (let frame = Math.ceil(clip.first / step) * step; frame <= clip.last; frame += step) {
      const hold = clip.isSheet && step === 1 ? `\n${short(clip.hold(frame))} ms` : "";
      const label = make("span", `${frame}${hold}`);
      label.style.left = along(clip, frame);
      labels.push(label);
    }
    byId("ruler").replaceChildren(...labels);
  }
}

/** How far along the timeline a frame begins. @param {Clip} clip @param {number} frame */
const along = (clip, frame) => `${(100 * (frame - clip.first)) / clip.count}%`;
