// The draft's steps as a list to edit, each with the outcome of its latest run.
import { badge, h, iconButton } from "report/dom.js";
import { nameOf } from "report/results.js";
import { outcome } from "report/steps.js";
import { ACTIONS, VERBS, askVariable, subjectOf, verbOf } from "studio/actions.js";
import { form, menu } from "studio/dialogs.js";
import { listOf, mapOf, quoted, textOf } from "studio/draft.js";
import { fields } from "studio/fields.js";

/** @typedef {import("studio/editor.js").Editor} Editor */

const NODE_VERBS = ["complete", "claim", "fail", "throw", "timer", "at", "call", "activate", "occur"];
/** Verbs whose object is the author's to type. */
const TYPED_VERBS = ["wait", "user", "group"];
const LISTS = ["before", "steps", "after"];

/** The entries of a menu that add a step to this list. @param {Editor} editor @param {Path} list @returns {MenuItem[]} */
export const actionItems = (editor, list) =>
  Object.entries(ACTIONS).map(([label, make]) => ({
    label,
    act: async () => {
      const step = await make(editor.hints);
      if (step) await editor.change((draft) => [draft.adding(list, step)]);
    },
  }));

/** All that can be done to one step. @param {Editor} editor @param {Path} path @param {Element} anchor @returns {(MenuItem | false)[]} */
export function stepItems(editor, path, anchor) {
  const step = mapOf(editor.draft?.at(path));
  const [verb, list, index] = [verbOf(step), path.slice(0, -1), Number(path.at(-1))];
  const keys = VERBS[verb] ?? [];
  /** @param {string} key @param {Data} value */
  const set = (key, value) => editor.change((draft) => [draft.setting([...path, key], value)]);
  /** @param {string} label @param {string} key @param {string} question @param {string[]} [hints] @returns {MenuItem} */
  const text = (label, key, question, hints) => ({
    label,
    act: async () => {
      const answers = await form(label, [{ label: question, value: textOf(step[key]), hints }]);
      if (answers) await set(key, key === "result" ? answers[0] : quoted(answers[0]));
    },
  });
  /** @param {string} label @param {string} key @returns {MenuItem} */
  const variable = (label, key) => ({
    label,
    act: async () => {
      const answers = await askVariable(label, editor.hints);
      if (answers) await editor.change((draft) => [draft.setting([...path, key, answers[0]], answers[1])]);
    },
  });
  /** @param {string} label @param {string} key @returns {MenuItem} */
  const toggle = (label, key) => ({
    label: key in step ? `✓ ${label}` : label,
    act: () => (key in step ? editor.change((draft) => [draft.removing([...path, key])]) : set(key, "true")),
  });
  /** @param {string} label @param {number} first @param {number} to @returns {MenuItem} */
  const move = (label, first, to) => ({
    label,
    act: () => editor.change(() => [{ op: "swap", path: [...list, first] }], [...list, to]),
  });
  const isEvent = ["message", "signal", "event", "send", "receive"].includes(verb);
  const hasLogic = ["Task", "WorkerTask", "Call"].includes(editor.nodeNamed(subjectOf(step))?.kind ?? "");
  return [
    keys.includes("with") && !step.form && variable(isEvent ? "Add event data" : "Add a variable", "with"),
    keys.includes("form") && !step.with && variable("Add form data", "form"),
    verb === "set" && variable("Add a variable", "set"),
    keys.includes("as") && text("Act as a user", "as", "User", editor.hints.users),
    keys.includes("result") && text("Expect a result", "result", "Result"),
    keys.includes("scenario") &&
      !step.steps &&
      text("Run a child test", "scenario", "Scenario, as FILE#KEY", editor.childTests),
    keys.includes("skip") && hasLogic && toggle("Skip its logic", "skip"),
    keys.includes("rejected") && toggle("Expect a refusal", "rejected"),
    ...["before", "after"].map((key) => ({
      label: `Add an action ${key} it…`,
      act: () => menu(anchor, actionItems(editor, [...path, key])),
    })),
    text("Rename", "description", "Name"),
    index > 0 && move("Move up", index - 1, index - 1),
    index < listOf(editor.draft?.at(list)).length - 1 && move("Move down", index, index + 1),
    { label: "Delete", act: () => editor.change((draft) => [draft.removing(path)], [...list, Math.max(0, index - 1)]) },
  ];
}

/** @param {Editor} editor @param {Path} path @returns {HTMLElement} */
function stepItem(editor, path) {
  const step = mapOf(editor.draft?.at(path));
  const [verb, { detail }, result] = [verbOf(step), editor.player, editor.resultOf(path)];
  const subject = textOf(step[verb]);
  const node = NODE_VERBS.includes(verb) && editor.nodeNamed(subject);
  const title = step.description
    ? textOf(step.description)
    : [h("span", { class: "verb" }, verb), node ? nameOf(node) : subject];
  // Steps that come from elsewhere, such as a fragment's, have no row; what they found is shown here.
  const next = detail.steps.findIndex((other, index) => index > result && other.depth <= detail.steps[result]?.depth);
  const within = result < 0 ? [] : [...detail.steps.keys()].slice(result, next < 0 ? undefined : next);
  const shown =
    verb === "include" || step.scenario
      ? within.filter((index) => detail.steps[index].status === "failed")
      : within.slice(0, 1);
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const label =
      event.key === "Delete" ? "Delete" : event.altKey && { ArrowUp: "Move up", ArrowDown: "Move down" }[event.key];
    const item = label && stepItems(editor, path, more).find((item) => item && item.label === label);
    if (item) item.act?.();
  };
  const more = iconButton("more", `Actions of ${verb} ${subject}`.trim(), () =>
    menu(more, stepItems(editor, path, more)),
  );
  more.dataset.focus = `${path.join("/")} actions`;
  const onclick = () => result >= 0 && editor.player.seekStep(result);
  const status = editor.statusOf(result);
  const line = h(
    "button",
    { class: "quiet grow", "data-focus": path.join("/"), onclick, onkeydown },
    badge(status),
    h("span", { class: "ellipsis" }, title),
  );
  /** @param {string} key */
  const nested = (key) =>
    key in step &&
    h("div", { class: "nested" }, h("p", { class: "muted small" }, key), stepRows(editor, [...path, key]));
  return h(
    "li",
    { class: "step", "data-step": result },
    h("div", { class: "line bar" }, line, more),
    h(
      "div",
      { class: "outcome" },
      nested("before"),
      fields(editor, path, [...LISTS, "description", subject && !TYPED_VERBS.includes(verb) ? verb : ""]),
      nested("steps"),
      nested("after"),
    ),
    h("div", { class: "outcome" }, status !== "running" && shown.map((index) => outcome(detail, index))),
  );
}

/** @param {Editor} editor @param {Path} list */
export const stepRows = (editor, list) =>
  h(
    "ol",
    { class: "steps" },
    listOf(editor.draft?.at(list)).map((_, index) => stepItem(editor, [...list, index])),
  );
