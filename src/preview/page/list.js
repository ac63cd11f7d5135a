// A list of named buttons, with a filter.

import { make } from "./dom.js";

/** @typedef {{ name: string, content: () => Node[] }} ListRow */

/** Rows join the page this many at a time, as the list is scrolled, so that thousands cost no more than a few. */
const BATCH = 200;

export class FilteredList {
  #list;
  #filter;
  #emptyNote;
  /** @type {ListRow[]} */
  #rows = [];
  /** @type {(index: number) => void} */
  #onChoose = () => {};
  /** The indices of the rows that the filter lets through. @type {number[]} */
  #matches = [];
  /** The buttons on the page, by index. They are those of the first matches. @type {Map<number, HTMLElement>} */
  #buttons = new Map();
  /** The index of the highlighted row, or -1. */
  #chosen = -1;
  /** Watches the last row on the page. */
  #end = new IntersectionObserver((changes) => {
    if (changes.some((change) => change.isIntersecting)) this.#grow(this.#buttons.size + BATCH);
  });

  /** @param {HTMLElement} list @param {HTMLInputElement} filter @param {HTMLElement} emptyNote For no match. */
  constructor(list, filter, emptyNote) {
    this.#list = list;
    this.#filter = filter;
    this.#emptyNote = emptyNote;
    filter.oninput = () => {
      list.scrollTo(0, 0);
      this.#applyFilter(BATCH);
    };
    filter.onkeydown = (event) => {
      if (event.key === "Enter" && this.#matches.length > 0) this.#onChoose(this.#matches[0]);
      // The keys go back to being shortcuts.
      if (["Enter", "Escape"].includes(event.key)) filter.blur();
    };
  }

  /** @param {ListRow[]} rows @param {(index: number) => void} onChoose */
  fill(rows, onChoose) {
    // Rows that come or go above the highlighted one are no reason to scroll to it.
    const chosenName = this.#rows[this.#chosen]?.name;
    this.#chosen = rows.findIndex((row) => row.name === chosenName);
    this.#rows = rows;
    this.#onChoose = onChoose;
    this.#applyFilter(Math.max(this.#buttons.size, BATCH));
  }

  clearFilter() {
    this.#filter.value = "";
    this.#applyFilter(BATCH);
  }

  /** Scrolls only to a new choice, so that the list stays where the user left it. @param {number} chosen */
  highlight(chosen) {
    if (chosen === this.#chosen) return;
    this.#buttons.get(this.#chosen)?.setAttribute("aria-pressed", "false");
    this.#chosen = chosen;
    this.#grow(this.#matches.indexOf(chosen) + 1);
    this.#buttons.get(chosen)?.setAttribute("aria-pressed", "true");
    this.#buttons.get(chosen)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Chooses the next or the previous row that the filter lets through, going round. @param {1 | -1} direction */
  step(direction) {
    const at = this.#matches.indexOf(this.#chosen);
    const next = this.#matches.at(direction > 0 ? (at + 1) % this.#matches.length : Math.max(at, 0) - 1);
    if (next !== undefined) this.#onChoose(next);
  }

  /** A name must have every word of the filter, in any order and letter case. @param {number} count Rows to show. */
  #applyFilter(count) {
    const words = this.#filter.value.toLowerCase().split(/\s+/);
    const isMatch = (/** @type {string} */ name) => words.every((word) => name.includes(word));
    this.#matches = [...this.#rows.keys()].filter((index) => isMatch(this.#rows[index].name.toLowerCase()));
    this.#emptyNote.hidden = this.#rows.length === 0 || this.#matches.length > 0;
    this.#buttons.clear();
    this.#list.replaceChildren();
    this.#grow(count);
  }

  /** Adds rows to the page until it has `count`, or every match. @param {number} count */
  #grow(count) {
    for (const index of this.#matches.slice(this.#buttons.size, count)) {
      const { name, content } = this.#rows[index];
      const button = make("button", ...content());
      button.title = name;
      button.ariaPressed = String(index === this.#chosen);
      button.onclick = () => this.#onChoose(index);
      this.#buttons.set(index, button);
      this.#list.append(make("li", button));
    }
    this.#end.disconnect();
    const last = this.#list.lastElementChild;
    if (last && this.#buttons.size < this.#matches.length) this.#end.observe(last);
  }
}
