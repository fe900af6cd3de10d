// The whole suite as text, for all that the list of steps cannot change.
import { h } from "report/dom.js";

/** @typedef {import("studio/draft.js").Draft} Draft */

const PAUSE_MILLIS = 400;

/** A draft keeps its field, so that drawing a page again loses no typing. @type {WeakMap<Draft, HTMLTextAreaElement>} */
const fields = new WeakMap();

/** @param {Draft} draft */
function newField(draft) {
  const field = h("textarea", { class: "code", "aria-label": "The suite's text", spellcheck: "false" });
  /** @type {number | undefined} */
  let timer;
  const commit = async () => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    await draft.rewrite(field.value);
    draft.typing -= 1;
  };
  field.onblur = commit;
  field.oninput = () => {
    if (timer === undefined) draft.typing += 1;
    clearTimeout(timer);
    timer = setTimeout(commit, PAUSE_MILLIS);
  };
  return field;
}

/** @param {Draft} draft */
export function textField(draft) {
  const field = fields.get(draft) ?? newField(draft);
  fields.set(draft, field);
  if (!draft.typing && field.value !== draft.text.replace(/\r\n?/g, "\n")) field.value = draft.text;
  return field;
}
