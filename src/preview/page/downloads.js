// The buttons that save a clip as a file.

import { Refusal, get } from "./api.js";
import { byId, make } from "./dom.js";
import { showProblem } from "./status.js";

/** @import { Clip } from "./clip.js" */

const FORMATS = ["gif", "apng"];
/** How long the browser has to start saving a file before its memory is freed, in milliseconds. */
const SAVING_TIME = 60_000;

export class Downloads {
  /** What the buttons save; nothing while the server cannot make it. @type {Clip | undefined} */
  #clip;

  constructor() {
    for (const format of FORMATS) byId(format).onclick = () => this.#save(format);
  }

  /** @param {Clip | undefined} clip */
  offer(clip) {
    this.#clip = clip;
    for (const format of FORMATS) {
      const button = byId(format, HTMLButtonElement);
      button.disabled = !clip || button.ariaBusy === "true";
    }
  }

  /** @param {string} format */
  async #save(format) {
    const clip = this.#clip;
    if (!clip) return;
    byId(format).ariaBusy = "true";
    this.offer(clip);
    try {
      await saveFile(await get(`${format}/${clip.id}`));
    } catch (error) {
      const reason = error instanceof Refusal ? error.message : "The preview stopped, or its input was saved.";
      showProblem(`The ${format.toUpperCase()} was not downloaded\n${reason}`);
    }
    byId(format).ariaBusy = "false";
    this.offer(this.#clip);
  }
}

/** @param {Response} response */
async function saveFile(response) {
  const escapedName = response.headers.get("Content-Disposition")?.split("''")[1] ?? "";
  const link = make("a");
  link.download = decodeURIComponent(escapedName);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), SAVING_TIME);
}
