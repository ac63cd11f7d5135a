// What outlasts a reload of the page. It is kept for each tab, so two tabs can show different frames.

/**
 * @typedef {object} SavedView How one input was being looked at.
 * @property {string} clip The name of the sequence.
 * @property {number} frame
 * @property {{ from?: number, to?: number }} loop
 * @property {boolean} isPaused
 * @property {number} speed
 * @property {number | "fit"} zoom
 * @property {string[]} toggles The ids of those that were on.
 * @property {string} color The colour behind the picture.
 * @property {string | undefined} selection
 */

/** @param {string} input @returns {SavedView | null} */
export const loadView = (input) => load(`view of ${input}`);

/** @param {string} input @param {SavedView} view */
export const saveView = (input, view) => save(`view of ${input}`, view);

/** The name of the entry that was chosen in a folder. @param {string} folder @returns {string | null} */
export const loadChoice = (folder) => load(`choice in ${folder}`);

/** @param {string} folder @param {string} name */
export const saveChoice = (folder, name) => save(`choice in ${folder}`, name);

/** @returns {string | null} */
export const loadTheme = () => load("theme");

/** @param {string} theme */
export const saveTheme = (theme) => save("theme", theme);

/** @param {string} key */
function load(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
function save(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // A browser that blocks cookies blocks this too, and the page works without it.
  }
}
