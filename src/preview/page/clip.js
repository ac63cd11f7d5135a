// A scene, or one sequence of a sheet: its timing, and its frames.

import { Frame, bytesOf, get } from "./api.js";
import { clamp } from "./dom.js";

/** A loop that fits in this is fetched only once. */
const KEPT_BYTES = 192 << 20;
/** What a frame costs besides its packet. */
const OVERHEAD = 4096;

/** The frames of one load that were used last. */
export class Cache {
  /** Oldest first. @type {Map<string, { frame: Promise<Frame>, bytes: number }>} */
  #entries = new Map();
  #bytes = 0;
  /** How many are on their way. */
  pending = 0;

  /** @param {string} path */
  get(path) {
    const entry = this.#entries.get(path) ?? { frame: this.#fetch(path), bytes: 0 };
    this.#entries.delete(path);
    this.#entries.set(path, entry);
    return entry.frame;
  }

  /** @param {string} path */
  async #fetch(path) {
    this.pending++;
    try {
      const packet = await bytesOf(await get(path));
      this.#weigh(path, packet.byteLength + OVERHEAD);
      return new Frame(packet);
    } catch (error) {
      this.#entries.delete(path);
      throw error;
    } finally {
      this.pending--;
    }
  }

  /** @param {string} path @param {number} bytes */
  #weigh(path, bytes) {
    const entry = this.#entries.get(path);
    if (!entry) return;
    this.#bytes += bytes - entry.bytes;
    entry.bytes = bytes;
    for (const [oldest, { bytes }] of this.#entries) {
      if (this.#bytes <= KEPT_BYTES) break;
      this.#entries.delete(oldest);
      this.#bytes -= bytes;
    }
  }
}

export class Clip {
  /**
   * @param {import("./api.js").ClipFacts} facts
   * @param {string} id What names it in a request.
   * @param {Cache} cache
   */
  constructor(facts, id, cache) {
    this.name = facts.name;
    this.width = facts.width;
    this.height = facts.height;
    this.first = facts.first;
    this.last = facts.last;
    this.count = facts.last + 1 - facts.first;
    this.isShort = facts.isShort;
    this.offset = facts.offset;
    this.duration = facts.duration;
    this.starts = facts.starts;
    this.isSheet = facts.starts !== null;
    this.id = id;
    this.cache = cache;
  }

  /** @param {"picture" | "sprites" | "thumbnail"} detail @param {number} frame */
  frame(detail, frame) {
    return this.cache.get(`${detail}/${this.id}/${frame}`);
  }

  /** When a frame begins; for the one after the last, the end. @param {number} frame */
  start(frame) {
    const index = frame - this.first;
    return this.starts?.[index] ?? (this.duration * index) / this.count;
  }

  /** How long a frame shows. @param {number} frame */
  hold(frame) {
    return this.start(frame + 1) - this.start(frame);
  }

  /** The last frame that begins at or before a time. @param {number} time */
  frameAt(time) {
    let low = this.first;
    let high = this.last;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.start(middle) <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** How far along the timeline a frame begins, as a CSS length. @param {number} frame */
  along(frame) {
    return `${(100 * (frame - this.first)) / this.count}%`;
  }

  /** @param {number} frame */
  nearest(frame) {
    return clamp(Math.round(frame), this.first, this.last);
  }
}
