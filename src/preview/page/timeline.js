// The ruler, the loop and the playhead.

import { byId, make, short } from "./dom.js";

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
    // Times are those of a full run, as frame numbers are.
    const seconds = (/** @type {number} */ time) => ((clip.offset + time) / 1000).toFixed(2);
    const isWhole = from === clip.first && to === clip.last;
    const looping = isWhole ? "" : ` · looping ${from}–${to}`;
    byId("clock").textContent = `${seconds(clip.start(frame))} / ${seconds(clip.duration)} s${looping}`;
    byId("loop").hidden = byId("loop-all", HTMLButtonElement).disabled = isWhole;
    Object.assign(byId("loop").style, { left: clip.along(from), width: clip.along(clip.first + to + 1 - from) });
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
      label.style.left = clip.along(frame);
      labels.push(label);
    }
    byId("ruler").replaceChildren(...labels);
  }
}
