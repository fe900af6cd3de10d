// Adding steps by picking activities, on the diagram or from a list.
import { nameOf } from "report/results.js";
import { impliedStep, isNamed, subjectOf, verbOf } from "studio/actions.js";
import { menu } from "studio/dialogs.js";
import { listOf, mapOf, textOf } from "studio/draft.js";
import { expect } from "studio/recorder.js";
import { actionItems, stepItems } from "studio/steps.js";

/** @typedef {import("studio/editor.js").Editor} Editor */

/** @param {Model} model */
export const activitiesOf = (model) => model.nodes.filter((node) => !["Drawn", "Participant"].includes(node.kind));

/** The paths of the steps that are about an element. @param {Editor} editor @param {Model} model @param {ModelNode} node @param {Path} list @returns {Path[]} */
export function stepsOn(editor, model, node, list = editor.stepsPath) {
  return listOf(editor.draft?.at(list)).flatMap((item, index) => {
    const [step, path] = [mapOf(item), [...list, index]];
    const isStart =
      node.kind === "StartEvent" && node.parent === null && [model.key, model.label].includes(textOf(step.start));
    return [
      ...(isStart || isNamed(model, node, subjectOf(step)) ? [path] : []),
      ...stepsOn(editor, model, node, [...path, "steps"]),
    ];
  });
}

/** An activity that has no step gets the one that its type implies; else there is a choice. @param {Editor} editor @param {string} id @param {SVGElement} element */
export function pick(editor, id, element) {
  const { model } = editor.player.canvas;
  const node = model?.nodes.find((node) => node.id === id);
  if (!model || !node) return;
  const append = () => add(editor, model, node);
  const [last, callee] = [stepsOn(editor, model, node).at(-1), editor.player.callee(id)];
  if (!last && !callee) return append();
  menu(element, [
    { label: nameOf(node) },
    callee && { label: "Open the called model", act: () => editor.player.open(callee) },
    { label: last ? "Add another step" : "Add a step", act: append },
    ...(last ? stepItems(editor, last, element) : []),
  ]);
}

/** @param {Editor} editor @param {Model} model @param {ModelNode} node */
function add(editor, model, node) {
  const { detail } = editor.player;
  const step = impliedStep(model, node, editor.models, detail.ending?.offers ?? []);
  // A pause must follow the step that takes the token there.
  const entry =
    verbOf(step) === "at" ? detail.events.findIndex((event) => event?.[0] === "entered" && event[3] === node.id) : -1;
  return editor.change((draft) => {
    const begun = listOf(draft.at(editor.stepsPath)).map(
      (_, index) => detail.steps[editor.resultOf([...editor.stepsPath, index])]?.event ?? Infinity,
    );
    return [
      draft.adding(editor.stepsPath, step, entry < 0 ? undefined : begun.findLastIndex((event) => event <= entry) + 1),
    ];
  });
}

/** @param {Editor} editor @param {Element} anchor @returns {(MenuItem | false)[]} */
export function additions(editor, anchor) {
  const { model } = editor.player.canvas;
  const nodes = model ? activitiesOf(model) : [];
  const activities = model ? nodes.map((node) => ({ label: nameOf(node), act: () => add(editor, model, node) })) : [];
  return [
    activities.length > 0 && { label: "For an activity…", act: () => menu(anchor, activities) },
    ...actionItems(editor, editor.stepsPath),
    Boolean(editor.player.detail.ending) && { label: "Expect the state as it is", act: () => expect(editor) },
  ];
}
