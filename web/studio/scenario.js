// What can be done to a scenario as a whole.
import { route } from "report/shell.js";
import { form } from "studio/dialogs.js";
import { listOf, mapOf, quoted, textOf } from "studio/draft.js";

/** @typedef {import("studio/draft.js").Draft} Draft */
/** @typedef {import("studio/editor.js").Editor} Editor */

/** @param {Editor} editor @param {Draft} draft @returns {(MenuItem | false)[]} */
export function scenarioItems(editor, draft) {
  const { path, index, file } = editor;
  const scenario = mapOf(draft.at(path));
  const rename = async () => {
    const answers = await form("Rename the scenario", [{ label: "Name", value: textOf(scenario.name) }]);
    if (answers) await editor.change(() => [draft.setting([...path, "name"], quoted(answers[0]))]);
  };
  const mock = async () => {
    const keys = editor.models.flatMap((model) => model.unmocked);
    const answers = await form("Add a mock", [
      { label: "Activity, class or bean", hints: keys.map((it) => it.key) },
      { label: "Answer, such as skip or {output: {ok: true}}", value: "skip" },
    ]);
    const section = keys.some(({ key, kind }) => key === answers?.[0] && kind === "Bean") ? "beans" : "mocks";
    if (answers) await editor.change(() => [draft.setting([...path, section, answers[0]], answers[1])]);
  };
  /** @param {Edit} edit @param {string} next */
  const leave = async (edit, next) => {
    await draft.edit(() => [edit]);
    location.hash = next;
  };
  /** @param {number} first @param {number} to */
  const move = (first, to) => () => leave({ op: "swap", path: ["scenarios", first] }, route("suite", file, to));
  const isSkipped = "skip" in scenario && scenario.skip !== "false";
  return [
    { label: "Rename", act: rename },
    {
      label: isSkipped ? "✓ Skip" : "Skip",
      act: () =>
        editor.change(() => [isSkipped ? draft.removing([...path, "skip"]) : draft.setting([...path, "skip"], "true")]),
    },
    { label: "Add a mock", act: mock },
    index > 0 && { label: "Move up", act: move(index - 1, index - 1) },
    index < listOf(draft.at(["scenarios"])).length - 1 && { label: "Move down", act: move(index, index + 1) },
    { label: "Delete", act: () => leave({ op: "remove", path }, route("suite", file)) },
  ];
}
