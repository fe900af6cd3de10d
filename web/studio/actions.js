// The steps that can be written: the one that an activity's type implies, and those that a form asks for.
import { form } from "studio/dialogs.js";
import { mapOf, quoted, textOf } from "studio/draft.js";

/** What may go with each verb, beyond `before`, `after` and `description`. @type {Record<string, string[]>} */
export const VERBS = {
  start: ["with", "form", "as", "rejected"],
  complete: ["with", "form", "as", "rejected"],
  claim: ["as", "rejected"],
  fail: ["as", "rejected"],
  throw: ["with", "as", "rejected"],
  message: ["with", "as", "rejected"],
  signal: ["with", "as", "rejected"],
  event: ["with", "as", "rejected"],
  timer: ["rejected"],
  wait: [],
  wait_for: [],
  at: ["skip", "rejected"],
  set: [],
  user: [],
  call: ["scenario", "as"],
  activate: ["with", "as", "rejected"],
  occur: ["with", "as", "rejected"],
  decide: ["with", "result", "rejected"],
  send: ["with", "rejected"],
  receive: ["with", "rejected"],
  do: ["with", "as", "rejected"],
  group: ["as"],
  include: ["with", "as"],
  expect: [],
};

/** @param {DataMap} step */
export const verbOf = (step) => Object.keys(step).find((key) => Object.hasOwn(VERBS, key)) ?? "";

/** The element that a step names, as it is written. @param {DataMap} step */
export const subjectOf = (step) => textOf(step[verbOf(step)]) || textOf(mapOf(step.expect).ended);

/** An id, with its model's key where other models have it too. @param {Place} place @param {Model[]} models */
export function reference([owner, id], models) {
  const others = models.filter((model) => model.id !== owner && model.nodes.some((node) => node.id === id));
  return quoted(others.length ? `${models.find((model) => model.id === owner)?.key}/${id}` : id);
}

/** @param {Model} model @param {ModelNode} node @param {string} name as a step has it */
export const isNamed = (model, node, name) =>
  [node.id, node.alias, node.label, `${model.key}/${node.id}`].includes(name) ||
  (name !== "" && node.trigger?.[1] === name);

/** @param {Model} model @param {ModelNode} node @param {Model[]} models @param {Offer[]} offers @returns {DataMap} */
export function impliedStep(model, node, models, offers) {
  const id = reference([model.id, node.id], models);
  const [trigger, name] = node.trigger ?? [];
  const offered = offers.find((offer) => offer.node[0] === model.id && offer.node[1] === node.id && !offer.object);
  if (offered?.verb === "activate") return { activate: id };
  if (["UserTask", "WorkerTask"].includes(node.kind)) return { complete: id };
  if (node.kind === "EndEvent") return { expect: { ended: id } };
  if (["Rule", "Interaction"].includes(node.kind) || (model.kind === "Case" && node.kind === "ThrowEvent"))
    return { expect: { visited: [id] } };
  if (node.kind === "State") {
    return { expect: model.flows.some((flow) => flow.source === node.id) ? { waiting_at: [id] } : { ended: id } };
  }
  if (["StartEvent", "CatchEvent", "BoundaryEvent", "ReceiveTask"].includes(node.kind)) {
    if (trigger === "timer") return { timer: id };
    if (trigger && name) return { [trigger]: quoted(name) };
  }
  if (node.kind === "StartEvent" && node.parent === null) return { start: quoted(model.key) };
  if (node.kind === "ReceiveTask") return { complete: id };
  if (node.kind === "CatchEvent" && model.kind === "Case") return { occur: id };
  return node.kind === "Call" ? { call: id } : { at: id };
}

/** The operators of an assertion, by their names. @type {Record<string, (value: string) => Data>} */
export const OPERATORS = {
  equals: (value) => value,
  "does not equal": (value) => ({ $ne: value }),
  "is greater than": (value) => ({ $gt: value }),
  "is at least": (value) => ({ $gte: value }),
  "is less than": (value) => ({ $lt: value }),
  "is at most": (value) => ({ $lte: value }),
  "is between": (value) => ({ $between: value.startsWith("[") ? value : `[${value}]` }),
  "is one of": (value) => ({ $in: value.startsWith("[") ? value : `[${value}]` }),
  contains: (value) => ({ $contains: value }),
  "does not contain": (value) => ({ $not: { $contains: value } }),
  matches: (value) => ({ $matches: value.startsWith('"') ? value : quoted(value) }),
  "is empty": () => ({ $size: "0" }),
  "is not empty": () => ({ $not: { $size: "0" } }),
  "is set": () => ({ $exists: "true" }),
  "is not set": () => ({ $exists: "false" }),
};

/** @typedef {{variables: string[], users: string[]}} Hints */

/** @param {string} title @param {Hints} hints */
export const askVariable = (title, hints) =>
  form(title, [{ label: "Name", hints: hints.variables }, { label: "Value" }]);

/** Each gives its step, or nothing if it is cancelled. @type {Record<string, (hints: Hints) => Promise<DataMap | undefined>>} */
export const ACTIONS = {
  "Set a variable": async (hints) => {
    const answers = await askVariable("Set a variable", hints);
    return answers && { set: { [answers[0]]: answers[1] } };
  },
  "Assert a variable": async (hints) => {
    const answers = await form("Assert a variable", [
      { label: "Name", hints: hints.variables },
      { label: "Operator", options: Object.keys(OPERATORS) },
      { label: "Value (several with commas)", optional: true },
    ]);
    return answers && { expect: { vars: { [answers[0]]: OPERATORS[answers[1]](answers[2].trim() || '""') } } };
  },
  "Assert an expression": async () => {
    const answers = await form("Assert an expression", [{ label: "Expression, in the model's language" }]);
    return answers && { expect: { that: quoted(answers[0]) } };
  },
  "Change user from here on": async (hints) => {
    const answers = await form("Change user", [{ label: "User", hints: hints.users }]);
    return answers && { user: quoted(answers[0]) };
  },
  "Let time pass": async () => {
    const answers = await form("Let time pass", [{ label: "Duration, such as 3d or 2h 30m" }]);
    return answers && { wait: quoted(answers[0]) };
  },
};
