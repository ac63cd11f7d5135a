// The title, whether the page is live, and the errors that lie over the picture.

import { byId } from "./dom.js";

/** @import { State } from "./api.js" */

const STOPPED = `The preview has stopped\nTo go on in this page, start it again with --port ${location.port}.`;

/** Why the picture is out of date. It stays for as long as that is so. @type {string | null} */
let lasting = null;
/** Why something that the user asked for failed. It can be dismissed. @type {string | null} */
let passing = null;

/** @param {State | null} state `null` if the server has gone. */
export function showState(state) {
  if (state) {
    const name = state.input.split(/[\\/]/).findLast(Boolean) ?? state.input;
    byId("title").textContent = name;
    byId("title").title = state.input;
    document.title = `${state.error ? "Error in " : ""}${name} · spriteanim`;
    passing = null;
  }
  if (!state) setStatus("waiting", "Disconnected");
  else if (state.error) setStatus("bad", "Error");
  else setStatus("good", "Live");
  lasting = state ? state.error : STOPPED;
  showErrors();
}

export const showLoading = () => setStatus("waiting", "Loading");

/** @param {string | null} text `null` dismisses it. */
export function showProblem(text) {
  passing = text;
  showErrors();
}

/** @param {string} kind @param {string} text */
function setStatus(kind, text) {
  byId("status").dataset.kind = kind;
  byId("status").textContent = text;
}

function showErrors() {
  const texts = [passing, lasting].filter((text) => text !== null);
  byId("error").textContent = texts.map((text) => text.trimEnd()).join("\n\n");
  byId("error").hidden = texts.length === 0;
}
