// The playhead. It follows the clock, so a slow frame costs a picture and never time.

/** @import { Clip } from "./clip.js" */

/** No screen is assumed to show a frame for less than this many milliseconds. */
const REFRESH = 1000 / 60;

export class Playback {
  playing = false;
  speed = 1;
  /** The time played in all, which thumbnails follow. */
  elapsed = 0;
  /** The ends of the loop that the user set. @type {{ from?: number, to?: number }} */
  loopEnds = {};
  #time = 0;
  #request = 0;

  /** @param {Clip} clip @param {() => void} onTick */
  constructor(clip, onTick) {
    this.clip = clip;
    this.onTick = onTick;
  }

  get frame() {
    return this.clip.frameAt(this.#time);
  }

  /** The first and last frames of the loop. */
  get range() {
    return [this.clip.nearest(this.loopEnds.from ?? 0), this.clip.nearest(this.loopEnds.to ?? Infinity)];
  }

  /** Changes to a new load of the same clip, at the same frame. @param {Clip} clip */
  reload(clip) {
    const { frame } = this;
    this.clip = clip;
    this.seek(frame);
  }

  /** Changes to another clip, at its start. @param {Clip} clip */
  change(clip) {
    this.clip = clip;
    this.loopEnds = {};
    this.seek(clip.first);
  }

  /** An end that is set beyond the other frees the other. @param {{ from?: number, to?: number }} ends */
  loop(ends) {
    const both = { ...this.loopEnds, ...ends };
    this.loopEnds = (both.from ?? 0) > (both.to ?? Infinity) ? ends : both;
  }

  /** @param {number} frame */
  seek(frame) {
    this.#time = this.clip.start(this.clip.nearest(frame));
  }

  /** The frame so many steps away, going round the loop, or round the clip from outside it. @param {number} steps */
  neighbour(steps) {
    const { frame, clip } = this;
    const [from, to] = this.range;
    const [first, count] = frame < from || frame > to ? [clip.first, clip.count] : [from, to + 1 - from];
    return first + ((((frame - first + steps) % count) + count) % count);
  }

  /** The frames that will be shown next. @param {number} count */
  upcoming(count) {
    const step = REFRESH * this.speed;
    const skips = this.clip.hold(this.frame) < step;
    return Array.from({ length: count }, (_, index) =>
      skips ? this.clip.frameAt(this.#after((index + 1) * step)) : this.neighbour(index + 1),
    );
  }

  /** @param {boolean} playing */
  play(playing) {
    cancelAnimationFrame(this.#request);
    this.playing = playing;
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const tick = (now) => {
      const passed = (now - (before ?? now)) * this.speed;
      before = now;
      this.elapsed += passed;
      this.#time = this.#after(passed);
      this.#request = requestAnimationFrame(tick);
      this.onTick();
    };
    if (playing) this.#request = requestAnimationFrame(tick);
  }

  /** @param {number} passed */
  #after(passed) {
    const [from, to] = this.range;
    const start = this.clip.start(from);
    const end = this.clip.start(to + 1);
    return this.#time < start || this.#time >= end ? start : start + ((this.#time - start + passed) % (end - start));
  }
}
