// The buttons that save a clip as a file, their options, and the commands that do the same.

import { Refusal, get, getJson } from "./api.js";
import { byId, make } from "./dom.js";
import { showProblem } from "./status.js";

/** @import { Written } from "./api.js" */
/** @import { Clip } from "./clip.js" */

const FORMATS = ["gif", "apng"];
/** How long the browser has to start saving a file before its memory is freed, in milliseconds. */
const SAVING_TIME = 60_000;

export class Downloads {
  #panel = byId("download");
  #zoom = byId("download-zoom", HTMLInputElement);
  #trim = byId("download-trim", HTMLInputElement);
  #maxSize = byId("download-max-size", HTMLInputElement);
  /** What the buttons save; nothing while the server cannot make it. @type {Clip | undefined} */
  #clip;
  /** The address of the commands that were asked for last. */
  #asked = "";

  constructor() {
    for (const format of FORMATS) {
      byId(format).onclick = () => this.#save(format);
      byId(`copy-${format}`).onclick = () => copy(byId(`${format}-command`));
    }
    byId("download-options").onclick = () => this.#showPanel(Boolean(this.#panel.hidden));
    this.#panel.oninput = () => this.#showCommands();
  }

  /** @param {number | null} zoom */
  setZoom(zoom) {
    this.#zoom.value = String(zoom ?? "");
  }

  /** @param {Clip | undefined} clip */
  offer(clip) {
    this.#clip = clip;
    for (const format of FORMATS) {
      const button = byId(format, HTMLButtonElement);
      button.disabled = !clip || button.ariaBusy === "true";
    }
    void this.#showCommands();
  }

  /** @param {boolean} isShown */
  #showPanel(isShown) {
    this.#panel.hidden = !isShown;
    byId("download-options").ariaExpanded = String(isShown);
    void this.#showCommands();
  }

  /** @param {string} resource @param {Clip} clip */
  #address(resource, clip) {
    const options = { zoom: this.#zoom.value, trim: this.#trim.checked, "max-size": this.#maxSize.value };
    const query = Object.entries(options).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
    return `${resource}/${clip.id}?${query.join("&")}`;
  }

  /** Shows the commands, or what is wrong with the options. */
  async #showCommands() {
    const address = this.#clip && !this.#panel.hidden ? this.#address("commands", this.#clip) : "";
    if (address === this.#asked) return;
    this.#asked = address;
    showOutcome("", "");
    /** @type {Record<string, string>} */
    let commands = {};
    try {
      if (address) commands = await getJson(address);
    } catch (error) {
      if (error instanceof Refusal && address === this.#asked) showOutcome("bad", error.message);
    }
    if (address !== this.#asked) return;
    for (const format of FORMATS) {
      byId(`${format}-command`).textContent = commands[format] ?? "";
      byId(`copy-${format}`, HTMLButtonElement).disabled = !commands[format];
    }
  }

  /** @param {string} format */
  async #save(format) {
    const clip = this.#clip;
    if (!clip) return;
    byId(format).ariaBusy = "true";
    showProblem(null);
    showOutcome("", "");
    this.offer(clip);
    try {
      const response = await get(this.#address(format, clip));
      const name = await saveFile(response);
      /** @type {Written} */
      const written = JSON.parse(decodeURIComponent(response.headers.get("Spriteanim-Written") ?? ""));
      // What was given up must be seen.
      if (written.hasLosses) this.#showPanel(true);
      showOutcome(written.hasLosses ? "lossy" : "good", `${name}: ${written.summary}`);
    } catch (error) {
      const reason = error instanceof Refusal ? error.message : "The preview stopped, or its input was saved.";
      showProblem(`The ${format.toUpperCase()} was not downloaded\n${reason}`);
    }
    byId(format).ariaBusy = "false";
    this.offer(this.#clip);
  }
}

/** @param {"" | "good" | "lossy" | "bad"} kind @param {string} text */
function showOutcome(kind, text) {
  byId("outcome").dataset.kind = kind;
  byId("outcome").textContent = text;
}

/** It is selected too, which leaves it ready to copy if the browser refuses. @param {Element} code */
function copy(code) {
  getSelection()?.selectAllChildren(code);
  navigator.clipboard.writeText(code.textContent ?? "").catch(() => {});
}

/** Gives the name of the file. @param {Response} response */
async function saveFile(response) {
  const escapedName = response.headers.get("Content-Disposition")?.split("''")[1] ?? "";
  const link = make("a");
  link.download = decodeURIComponent(escapedName);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), SAVING_TIME);
  return link.download;
}
