// A list of named buttons, with a filter.

import { make } from "./dom.js";

/** @typedef {{ name: string, content: Node[] }} ListRow */

export class FilteredList {
  #list;
  #filter;
  #emptyNote;
  /** @type {{ name: string, item: HTMLLIElement, button: HTMLButtonElement }[]} */
  #rows = [];
  /** The index of the highlighted row, or -1. */
  #chosen = -1;

  /** @param {HTMLElement} list @param {HTMLInputElement} filter @param {HTMLElement} emptyNote For no match. */
  constructor(list, filter, emptyNote) {
    this.#list = list;
    this.#filter = filter;
    this.#emptyNote = emptyNote;
    filter.oninput = () => this.#applyFilter();
    filter.onkeydown = (event) => {
      if (event.key === "Enter") this.#visibleRows()[0]?.button.click();
      // The keys go back to being shortcuts.
      if (["Enter", "Escape"].includes(event.key)) filter.blur();
    };
  }

  /** @param {ListRow[]} entries @param {(index: number) => void} onChoose */
  fill(entries, onChoose) {
    const items = document.createDocumentFragment();
    this.#rows = entries.map(({ name, content }, index) => {
      const button = make("button", ...content);
      button.title = name;
      button.ariaPressed = String(index === this.#chosen);
      button.onclick = () => onChoose(index);
      return { name, button, item: items.appendChild(make("li", button)) };
    });
    this.#applyFilter();
    this.#list.replaceChildren(items);
  }

  clearFilter() {
    this.#filter.value = "";
    this.#applyFilter();
  }

  /** Scrolls only to a new choice, so that the list stays where the user left it. @param {number} chosen */
  highlight(chosen) {
    if (chosen === this.#chosen) return;
    this.#rows[this.#chosen]?.button.setAttribute("aria-pressed", "false");
    this.#chosen = chosen;
    this.#rows[chosen]?.button.setAttribute("aria-pressed", "true");
    this.#rows[chosen]?.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Chooses the next or the previous row that the filter lets through, going round. @param {1 | -1} direction */
  step(direction) {
    const rows = this.#visibleRows();
    const at = rows.indexOf(this.#rows[this.#chosen]);
    const next = direction > 0 ? (at + 1) % rows.length : Math.max(at, 0) - 1;
    rows.at(next)?.button.click();
  }

  #visibleRows() {
    return this.#rows.filter((row) => !row.item.hidden);
  }

  /** A name must have every word of the filter, in any order and letter case. */
  #applyFilter() {
    const words = this.#filter.value.toLowerCase().split(/\s+/);
    for (const { name, item } of this.#rows) {
      item.hidden = !words.every((word) => name.toLowerCase().includes(word));
    }
    this.#emptyNote.hidden = this.#rows.length === 0 || this.#visibleRows().length > 0;
  }
}
