// Finding and making elements. Text only ever goes in as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** A name that may go on to a new line after each of its separators. @param {string} name */
export const breakable = (name) => name.split(/(?<=[_/.])/).flatMap((part) => [part, make("wbr")]);

/** Terms and what they stand for, as the children of a `dl`. @param {[string, string][]} rows */
export const definitions = (rows) => rows.flatMap(([term, value]) => [make("dt", term), make("dd", value)]);

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {HTMLCanvasElement} canvas @param {ImageData} image */
export function paint(canvas, image) {
  if (canvas.width !== image.width || canvas.height !== image.height) {
    [canvas.width, canvas.height] = [image.width, image.height];
  }
  contextOf(canvas).putImageData(image, 0, 0);
}

/** Whether a toggle button is on. @param {string} id */
export const isOn = (id) => byId(id).ariaPressed === "true";

/** @param {string} id @param {boolean} on */
export function turn(id, on = !isOn(id)) {
  byId(id).ariaPressed = String(on);
}

/** With at most two decimals. @param {number} number */
export const short = (number) => String(Number(number.toFixed(2)));

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
