// A scene's sprites or a sheet's sequences, and the facts of the selected sprite.

import { byId, definitions, make, paint, short } from "./dom.js";

/** @import { Sprite } from "./api.js" */
/** @import { Clip } from "./clip.js" */
/** @typedef {{ clip: Clip, canvas: HTMLCanvasElement, frame?: number, busy?: boolean }} Thumbnail */

/** Thumbnails leave the rest of the browser's connections to the picture. */
const MOST_PENDING = 3;

export class Sidebar {
  /** @type {HTMLButtonElement[]} */
  #buttons = [];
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
    this.#fill("Sprites", names.map((name) => make("button", make("span", name))), onChoose);
  }

  /** @param {Clip[]} clips @param {(index: number) => void} onChoose */
  listSequences(clips, onChoose) {
    // The old canvases keep their pictures until the new ones come.
    const old = [...this.#thumbnails.keys()];
    const canvases = clips.map((_, index) => /** @type {HTMLCanvasElement} */ (old[index]) ?? make("canvas"));
    const buttons = clips.map((clip, index) => {
      const facts = make("small", `${frames(clip.count)} · ${short(clip.duration / 1000)} s`);
      return make("button", canvases[index], make("span", clip.name, facts));
    });
    this.#fill("Sequences", buttons, onChoose);
    canvases.forEach((canvas, index) => {
      this.#thumbnails.set(canvas, { clip: clips[index], canvas });
      this.#observer.observe(canvas);
    });
  }

  /** @param {number} chosen */
  highlight(chosen) {
    this.#buttons.forEach((button, index) => (button.ariaPressed = String(index === chosen)));
    this.#buttons[chosen]?.scrollIntoView({ block: "nearest", inline: "nearest" });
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
    const advice = name === undefined ? "Click a sprite, and again for another there." : "Not in this frame.";
    byId("advice").textContent = sprite ? "" : advice;
  }

  /** @param {string} title @param {HTMLButtonElement[]} buttons @param {(index: number) => void} onChoose */
  #fill(title, buttons, onChoose) {
    this.#observer.disconnect();
    this.#thumbnails.clear();
    this.#inView.clear();
    this.#buttons = buttons;
    const items = document.createDocumentFragment();
    buttons.forEach((button, index) => {
      button.onclick = () => onChoose(index);
      items.append(make("li", button));
    });
    byId("list-title").textContent = title;
    byId("list").replaceChildren(items);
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
