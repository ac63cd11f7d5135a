// The picture, its zoom, and what is drawn over it. The canvas of the picture holds nothing but the frame.

import { byId, clamp, contextOf, isOn, paint, turn } from "./dom.js";
import { onionSkin } from "./onion.js";

/** @import { Box, Frame, Sprite } from "./api.js" */

const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64];
/** The room left around a fitted picture, in CSS pixels. */
const MARGIN = 8;
/** A click within this many CSS pixels of the last is at the same place. */
const SAME_PLACE = 3;

export class Stage {
  #viewport = byId("viewport");
  #paper = byId("paper");
  #picture = byId("picture", HTMLCanvasElement);
  #ghosts = byId("ghosts", HTMLCanvasElement);
  #overlay = byId("overlay", HTMLCanvasElement);
  #zoom = 1;
  /** @type {ImageData | undefined} */
  #image;
  /** @type {Sprite[]} */
  #sprites = [];
  /** @type {Sprite | undefined} */
  #selected;
  /** Where the last click was, in the window. */
  #lastClick = { x: Infinity, y: Infinity };

  /**
   * @param {(pixel: number[] | undefined, isRepeat: boolean) => void} onClick Given the pixel that was clicked, if the
   *   click was on the picture, and whether the last click was at the same place.
   */
  constructor(onClick) {
    new ResizeObserver(() => this.#layOut()).observe(byId("stage"));
    this.#viewport.onscroll = () => this.#drawOverlay();
    this.#viewport.onpointerdown = (event) => {
      const isBesidePicture = event.target === this.#viewport;
      const mayBeOnScrollbar = isBesidePicture && this.#isScrolling();
      if (event.button !== 0 || mayBeOnScrollbar) return;
      const isRepeat = Math.hypot(event.x - this.#lastClick.x, event.y - this.#lastClick.y) <= SAME_PLACE;
      this.#lastClick = { x: event.x, y: event.y };
      onClick(isBesidePicture ? undefined : this.#pixelAt(event), isRepeat);
    };
    const readout = byId("pointer");
    this.#paper.onpointermove = (event) => (readout.textContent = this.#pixelAt(event).join(", "));
    this.#paper.onpointerleave = () => (readout.textContent = "");
  }

  /**
   * @param {Frame} frame
   * @param {Frame[]} neighbours The frames before and after, for the onion skin.
   * @param {boolean} keepArtClear Whether the onion skin stays behind the art, where it can.
   * @param {Sprite | undefined} selected
   */
  show(frame, neighbours, keepArtClear, selected) {
    const image = frame.image(this.#image);
    const isResized = image !== this.#image;
    this.#image = image;
    this.#sprites = frame.sprites;
    this.#selected = selected;
    paint(this.#picture, image);
    this.#ghosts.hidden = neighbours.length === 0;
    if (neighbours.length > 0) {
      const [before, after] = neighbours.map((neighbour) => neighbour.image());
      paint(this.#ghosts, onionSkin(image, before, after, keepArtClear));
    }
    if (isResized) this.#layOut();
    else this.#drawOverlay();
  }

  get zoom() {
    return isOn("fit") ? "fit" : this.#zoom;
  }

  /** @param {number} direction */
  stepZoom(direction) {
    const next = direction > 0 ? ZOOMS.find((zoom) => zoom > this.#zoom) : ZOOMS.findLast((zoom) => zoom < this.#zoom);
    this.setZoom(next ?? this.#zoom);
  }

  /** Keeps the middle of the view where it is. @param {number | "fit"} zoom */
  setZoom(zoom) {
    const view = this.#viewport;
    const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
    turn("fit", zoom === "fit");
    if (zoom !== "fit") this.#zoom = zoom;
    this.#layOut();
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  }

  #isScrolling() {
    const view = this.#viewport;
    return view.scrollWidth > view.clientWidth || view.scrollHeight > view.clientHeight;
  }

  #layOut() {
    if (!this.#image) return;
    const { width, height } = this.#image;
    // Each pixel of the art covers a whole number of the screen's, whatever the display's scaling.
    const scaleOf = (/** @type {number} */ zoom) =>
      zoom < 1 ? zoom : Math.max(1, Math.floor(zoom * devicePixelRatio)) / devicePixelRatio;
    if (isOn("fit")) {
      const { offsetWidth, offsetHeight } = this.#viewport;
      const room = Math.min((offsetWidth - 2 * MARGIN) / width, (offsetHeight - 2 * MARGIN) / height);
      this.#zoom = room >= 1 ? clamp(Math.floor(room), 1, 64) : Math.max(room, ZOOMS[0]);
    }
    const scale = scaleOf(this.#zoom);
    Object.assign(this.#paper.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    this.#picture.style.imageRendering = scale * devicePixelRatio < 1 ? "auto" : "";
    this.#paper.hidden = false;
    byId("zoom").textContent = this.#zoom < 1 ? `${Math.floor(100 * this.#zoom)}%` : `${this.#zoom}×`;
    this.#drawOverlay();
  }

  /** @param {MouseEvent} event */
  #pixelAt({ clientX, clientY }) {
    const { left, top, width } = this.#paper.getBoundingClientRect();
    const scale = width / this.#picture.width;
    const x = clamp(Math.floor((clientX - left) / scale), 0, this.#picture.width - 1);
    const y = clamp(Math.floor((clientY - top) / scale), 0, this.#picture.height - 1);
    return [x, y];
  }

  /** The overlay is as large as the view, not the picture, so that its lines are thin at any zoom. */
  #drawOverlay() {
    this.#overlay.hidden = this.#sprites.length === 0;
    if (this.#overlay.hidden) return;
    const [view, paper] = [this.#overlay, this.#paper].map((element) => element.getBoundingClientRect());
    this.#overlay.width = Math.round(view.width * devicePixelRatio);
    this.#overlay.height = Math.round(view.height * devicePixelRatio);
    const [pen, scale] = [contextOf(this.#overlay), paper.width / this.#picture.width];
    const [x0, y0] = [paper.left - view.left, paper.top - view.top];
    const onScreen = (/** @type {number} */ at, /** @type {number} */ axis) =>
      Math.round((axis % 2 ? y0 : x0) + at * scale);
    pen.scale(devicePixelRatio, devicePixelRatio);

    /** @param {Box | null} box */
    const outline = (box) => {
      if (!box) return;
      const [left, top, right, bottom] = box.map(onScreen);
      pen.strokeRect(left + 0.5, top + 0.5, right - left - 1, bottom - top - 1);
    };
    /** @param {number[]} point */
    const cross = (point) => {
      const [x, y] = point.map(onScreen);
      pen.strokeRect(x - 5, y + 0.5, 11, 0);
      pen.strokeRect(x + 0.5, y - 5, 0, 11);
    };
    /** @param {string} color @param {number} width @param {() => void} draw */
    const inInk = (color, width, draw) => {
      Object.assign(pen, { strokeStyle: color, lineWidth: width });
      draw();
    };

    const style = getComputedStyle(this.#overlay);
    /** @type {Record<string, (sprite: Sprite) => unknown>} */
    const layers = {
      boxes: (sprite) => sprite.visible && outline(sprite.bounds),
      hitboxes: (sprite) => outline(sprite.hitbox),
      pivots: (sprite) => sprite.visible && cross(sprite.pivot),
    };
    if (isOn("pivots")) inInk("#000c", 3, () => this.#sprites.forEach(layers.pivots));
    for (const [name, draw] of Object.entries(layers)) {
      if (isOn(name)) inInk(style.getPropertyValue(`--${name}`), 1, () => this.#sprites.forEach(draw));
    }
    const selected = this.#selected?.bounds ?? null;
    inInk("#000a", 3, () => outline(selected));
    inInk("#fff", 1, () => outline(selected));
  }
}
