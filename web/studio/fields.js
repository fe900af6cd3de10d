// The inputs for the parts of one step. Each writes to the draft when it is left.
import { h, iconButton } from "report/dom.js";
import { OPERATORS } from "studio/actions.js";
import { listOf, mapOf, quoted, textOf, typed } from "studio/draft.js";

/** @typedef {import("studio/editor.js").Editor} Editor */

/** Keys whose values are names or sentences, never numbers. */
const TEXTS = ["as", "description", "that", "scenario", "from", "to", "reason", "code", "user", "group"];
/** Keys whose entries each get a row. */
const VARIABLES = ["with", "form", "set", "vars", "where", "wait_for"];

/** @param {Editor} editor @param {Path} path @param {string} label @param {string} value @param {(typed: string) => Data} read */
function input(editor, path, label, value, read) {
  // Not `change`, which does not come for text that has been put back after a drawing.
  const commit = () => {
    const text = field.value;
    if (text === field.defaultValue || field.dataset.isRedrawn) return;
    field.defaultValue = text;
    editor.change((draft) => [draft.setting(path, read(text))]);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.key === "Enter" && commit();
  /** @type {HTMLInputElement} */
  const field = h("input", {
    class: "code",
    value,
    "aria-label": label,
    "data-focus": path.join("/"),
    spellcheck: "false",
    onblur: commit,
    onkeydown,
  });
  return field;
}

/** @param {Editor} editor @param {Path} path @param {string} label @param {HTMLElement[]} controls */
const row = (editor, path, label, ...controls) =>
  h(
    "div",
    { class: "field" },
    h("span", { class: "muted ellipsis", title: label }, label),
    controls,
    iconButton("close", `Remove ${label}`, () => editor.change((draft) => [draft.removing(path)])),
  );

/** The operator and the operand that give this matcher. @param {Data} matcher */
function partsOf(matcher) {
  const operands = [matcher, ...Object.values(mapOf(matcher)), ...Object.values(mapOf(mapOf(matcher).$not))].map((it) =>
    typed(it),
  );
  for (const [name, build] of Object.entries(OPERATORS).reverse()) {
    const operand = operands.find((operand) => typed(plain(build(operand))) === typed(plain(matcher)));
    if (operand !== undefined) return [name, operand];
  }
  return ["equals", typed(matcher)];
}

/** With each operand on one line and without quotes, for comparing. @param {Data} matcher @returns {Data} */
function plain(matcher) {
  const [[operator, operand] = [], ...more] = Object.entries(mapOf(matcher));
  if (!operator?.startsWith("$") || more.length || operand === undefined)
    return typeof matcher === "string" ? textOf(matcher) : typed(matcher);
  return { [operator]: plain(operand) };
}

/** @param {Editor} editor @param {Path} path @param {string} name @param {Data} matcher */
function assertion(editor, path, name, matcher) {
  const [operator, operand] = partsOf(matcher);
  const hasOperand = OPERATORS[operator].length > 0;
  const value = input(editor, path, name, hasOperand ? operand : "", (text) => OPERATORS[operator](text));
  const onchange = () => editor.change((draft) => [draft.setting(path, OPERATORS[select.value](value.value))]);
  const options = Object.keys(OPERATORS).map((option) => h("option", { selected: option === operator }, option));
  /** @type {HTMLSelectElement} */
  const select = h(
    "select",
    { "aria-label": `Operator of ${name}`, "data-focus": `${path.join("/")} operator`, onchange },
    options,
  );
  value.disabled = !hasOperand;
  return row(editor, path, name, select, value);
}

/** @param {Editor} editor @param {Path} path of a map @param {string[]} skipped its keys that are shown elsewhere @returns {HTMLElement[]} */
export function fields(editor, path, skipped) {
  const entries = Object.entries(mapOf(editor.draft?.at(path))).filter(([key]) => !skipped.includes(key));
  return entries.flatMap(([key, value]) => {
    const own = [...path, key];
    if (key === "expect") return fields(editor, own, []);
    const variables = VARIABLES.includes(key) ? Object.entries(mapOf(value)) : [];
    if (variables.length && ["vars", "where", "wait_for"].includes(key)) {
      return variables.map(([name, matcher]) => assertion(editor, [...own, name], name, matcher));
    }
    if (variables.length) {
      return variables.map(([name, it]) =>
        row(editor, [...own, name], name, input(editor, [...own, name], name, typed(it), String)),
      );
    }
    const isText = TEXTS.includes(key) && !listOf(value).length;
    return [
      row(editor, own, key, input(editor, own, key, isText ? textOf(value) : typed(value), isText ? quoted : String)),
    ];
  });
}
