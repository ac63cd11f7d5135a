// A scene's sprites or a sheet's sequences, and the facts of the selected sprite.

import { breakable, byId, definitions, make, paint, short } from "./dom.js";
import { FilteredList } from "./list.js";

/** @import { Sprite } from "./api.js" */
/** @import { Clip } from "./clip.js" */
/** @import { ListRow } from "./list.js" */
/** @typedef {{ clip: Clip, canvas: HTMLCanvasElement, frame?: number, busy?: boolean }} Thumbnail */

/** Thumbnails leave the rest of the browser's connections to the picture. */
const MOST_PENDING = 3;

export class Sidebar {
  list = new FilteredList(byId("list"), byId("filter", HTMLInputElement), byId("no-match"));
  /** @type {Map<Element, Thumbnail>} */
  #thumbnails = new Map();
  /** Only those in view are drawn. @type {Set<Thumbnail>} */
  #inView = new Set();
  #elapsed = 0;
  #observer = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      const thumbnail = this.#thumbnails.get(target);
      if (thumbnail) this.#inView[isIntersecting ? "add" : "delete"](thumbnail);
    }
    this.animate(this.#elapsed);
  });

  /** @param {string[]} names @param {(index: number) => void} onChoose */
  listSprites(names, onChoose) {
    const entries = names.map((name) => ({ name, content: () => [make("span", ...breakable(name))] }));
    this.#fill("Sprites", entries, onChoose);
  }

  /** @param {Clip[]} clips @param {(index: number) => void} onChoose */
  listSequences(clips, onChoose) {
    // The old canvases keep their pictures until the new ones come.
    const old = [...this.#thumbnails.keys()];
    const canvases = clips.map((_, index) => /** @type {HTMLCanvasElement} */ (old[index]) ?? make("canvas"));
    const entries = clips.map((clip, index) => {
      const facts = make("small", `${frames(clip.count)} · ${short(clip.duration / 1000)} s`);
      const label = make("span", ...breakable(clip.name), facts);
      if (clip.isShort) label.append(make("small", "shorter than the range"));
      return { name: clip.name, content: () => [canvases[index], label] };
    });
    this.#fill("Sequences", entries, onChoose);
    canvases.forEach((canvas, index) => {
      this.#thumbnails.set(canvas, { clip: clips[index], canvas });
      this.#observer.observe(canvas);
    });
  }

  /** Brings each thumbnail to the frame that it shows after playing for this long. @param {number} elapsed */
  animate(elapsed) {
    this.#elapsed = elapsed;
    for (const thumbnail of [...this.#inView]) {
      const { clip, canvas } = thumbnail;
      const frame = clip.frameAt(elapsed % clip.duration);
      if (frame === thumbnail.frame || thumbnail.busy) continue;
      if (thumbnail.frame !== undefined && clip.cache.pending >= MOST_PENDING) continue;
      Object.assign(thumbnail, { frame, busy: true });
      // To the back of the queue, so that each gets its turn.
      this.#inView.delete(thumbnail);
      this.#inView.add(thumbnail);
      clip
        .frame("thumbnail", frame)
        .then((small) => this.#thumbnails.get(canvas) === thumbnail && paint(canvas, small.image()))
        // The picture reports what is wrong.
        .catch(() => {})
        .finally(() => (thumbnail.busy = false));
    }
  }

  /** @param {string | undefined} name What is selected. @param {Sprite | undefined} sprite Its state in this frame. */
  inspect(name, sprite) {
    // The cells of a grid have only their numbers for names.
    byId("selected").hidden = name === undefined || (!sprite?.position && sprite?.name === String(sprite?.cell));
    byId("selected").textContent = sprite?.name ?? name ?? "";
    byId("details").replaceChildren(...definitions(sprite ? factsOf(sprite) : []));
    const advice = name === undefined ? "Click a sprite, and again for the one behind." : "Not in this frame.";
    byId("advice").textContent = sprite ? "" : advice;
  }

  /** @param {string} title @param {ListRow[]} entries @param {(index: number) => void} onChoose */
  #fill(title, entries, onChoose) {
    this.#observer.disconnect();
    this.#thumbnails.clear();
    this.#inView.clear();
    byId("list-title").textContent = title;
    this.list.fill(entries, onChoose);
  }
}

/** @param {number} count */
export const frames = (count) => `${count} ${count === 1 ? "frame" : "frames"}`;

/** @param {Sprite} sprite @returns {[string, string][]} */
function factsOf({ position, bounds: [left, top, right, bottom], pivot, sheet, cell, sequence, visible }) {
  const facts = {
    Position: position?.map(short).join(", "),
    Size: `${short(right - left)} × ${short(bottom - top)}`,
    Pivot: [pivot[0] - left, pivot[1] - top].map(short).join(", "),
    Sheet: sheet,
    Cell: cell?.toString(),
    Sequence: sequence,
    Visible: visible ? null : "no",
  };
  return Object.entries(facts).flatMap(([term, value]) => (value ? [[term, value]] : []));
}
