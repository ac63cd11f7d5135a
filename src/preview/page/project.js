// The list of what a search of a folder found, and which of it is chosen.

import { getJson } from "./api.js";
import { breakable, byId, make } from "./dom.js";
import { FilteredList } from "./list.js";
import { loadChoice, saveChoice } from "./saved.js";
import { showLoading } from "./status.js";

/** @import { Entry, State } from "./api.js" */

export class Project {
  list = new FilteredList(byId("files"), byId("file-filter", HTMLInputElement), byId("no-file"));
  /** Called when the user chooses another entry. */
  onChoose = () => {};
  /** @type {Entry[]} */
  #entries = [];
  /** The revision of the entries; `null` if there is no list. @type {number | null} */
  #listing = null;
  /** The folder that was searched. */
  #root = "";
  /** The name of the chosen entry, which outlasts a server where its number does not. @type {string | null} */
  #chosen = null;

  /** The number of the chosen entry, if the list has it. */
  get number() {
    return this.#entries.find((entry) => entry.name === this.#chosen)?.number;
  }

  /** Fetches the list, if a state says that it has changed. @param {State} state */
  async catchUp({ listing, root }) {
    if (listing === this.#listing) return;
    this.#entries = listing === null ? [] : await getJson("entries");
    this.#listing = listing;
    if (root !== this.#root) this.#chosen = loadChoice(root);
    this.#root = root;

    const rows = this.#entries.map((entry) => ({ name: entry.name, content: () => [labelOf(entry)] }));
    this.list.fill(rows, (index) => this.#choose(index));
    byId("file-count").textContent = rows.length.toLocaleString("en");
    byId("project").hidden = listing === null;
    const advice = rows.length > 0 ? "Choose a file from the list." : "There are no scenes or sheets here yet.";
    byId("welcome").textContent = advice;
  }

  /** Marks a state's entry. Gives the state, or an error if the chosen entry has gone. @param {State} state */
  show(state) {
    const hasGone = state.listing !== null && this.#chosen !== null && this.number === undefined;
    this.list.highlight(hasGone ? -1 : this.#entries.findIndex((entry) => entry.number === state.entry));
    byId("welcome").hidden = hasGone || state.entry !== null;
    if (!hasGone) return state;
    const error = `${this.#chosen} is no longer in the list\nIt was moved or deleted, or another file now shows it.`;
    return { ...state, input: state.root, loaded: null, error };
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = this.#entries[index].name;
    saveChoice(this.#root, this.#chosen);
    this.list.highlight(index);
    showLoading();
    this.onChoose();
  }
}

/** A file's name, over that of its folder. @param {Entry} entry */
function labelOf({ name, isFolder }) {
  if (isFolder) return make("span", name, make("small", "its images, as one sheet"));
  const start = name.lastIndexOf("/") + 1;
  return make("span", ...breakable(name.slice(start)), make("small", name.slice(0, start)));
}
