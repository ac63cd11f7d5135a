// The keyboard. A button lists its keys in `data-key`.

import { byId, definitions } from "./dom.js";

/** @typedef {{ keys: string[], what: string, run: () => void }} Shortcut */

/** @type {Record<string, string>} */
const SPELLINGS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  PageUp: "Page Up",
  PageDown: "Page Down",
};
/** The keys that work a menu which has the focus. All others stay shortcuts. */
const MENU_KEYS = ["ArrowUp", "ArrowDown"];

/** Listens for the keys of every button, and lists them. @param {Shortcut[]} others Those that have no button. */
export function listenToKeys(others) {
  const shortcuts = [...["footer", "main", "header"].flatMap(shortcutsOfButtons), ...others];
  byId("keys").append(...definitions(shortcuts.map(({ keys, what }) => [what, keys.map(spell).join(" or ")])));

  document.addEventListener("keydown", (event) => {
    if (isForControl(event) || isChord(event)) return;
    const key = nameOf(event.key);
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    if (!shortcut) return;
    // The browser closes the list of shortcuts on Escape.
    if (key !== "Escape") event.preventDefault();
    shortcut.run();
  });
}

/** @param {string} part A part of the page. @returns {Shortcut[]} */
function shortcutsOfButtons(part) {
  const buttons = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(`${part} [data-key]`));
  return Array.from(buttons, (button) => {
    const keys = button.dataset.key?.split(" ") ?? [];
    const what = button.id === "play" ? "Play or pause" : (button.ariaLabel ?? button.textContent ?? "");
    button.title = `${what} (${spell(keys[0])})`;
    return { keys, what, run: () => button.closest("[inert]") || button.click() };
  });
}

/** Whether the control that has the focus needs this key itself. @param {KeyboardEvent} event */
function isForControl({ target, key }) {
  if (target instanceof HTMLSelectElement) return MENU_KEYS.includes(key);
  if (target instanceof HTMLInputElement && target.type === "checkbox") return key === " ";
  return target instanceof HTMLInputElement && ["number", "search", "text"].includes(target.type);
}

/** Brackets need AltGr on many keyboards, which Windows reports as Ctrl and Alt. @param {KeyboardEvent} event */
function isChord({ key, metaKey, ctrlKey, altKey }) {
  return metaKey || (ctrlKey && !altKey) || (altKey && key.length > 1);
}

/** A key as `data-key` names it. @param {string} key */
function nameOf(key) {
  if (key === " ") return "Space";
  return key.length === 1 ? key.toUpperCase() : key;
}

/** @param {string} key */
const spell = (key) => SPELLINGS[key] ?? key;
