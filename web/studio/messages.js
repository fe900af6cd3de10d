// Editing a choreography's scenario on its sequence diagram.
import { h } from "report/dom.js";
import { lifelineOf, sequence } from "report/sequence.js";
import { verbOf } from "studio/actions.js";
import { attempt, form, menu } from "studio/dialogs.js";
import { listOf, mapOf, quoted, textOf } from "studio/draft.js";
import { stepItems } from "studio/steps.js";

/** @typedef {import("studio/editor.js").Editor} Editor */

/** The lifelines of each scenario as they have been arranged. A suite has no place for that. @type {Map<string, string[]>} */
const arrangements = new Map();

/** @param {Exchange} exchange @returns {DataMap} */
export function messageStep(exchange) {
  const { verb, operation, peer, fault, response } = exchange;
  const [from, to] = verb === "send" ? [lifelineOf(exchange), peer] : [peer, lifelineOf(exchange)];
  const ends = { ...(from && { from: quoted(from) }), ...(to && { to: quoted(to) }) };
  return {
    [verb]: quoted(operation),
    ...ends,
    ...(fault ? { fault: quoted(fault) } : response && { response: "true" }),
  };
}

/** @param {Editor} editor @param {Path} list @returns {{path: Path, exchange: Exchange}[]} */
function eventsOf(editor, list) {
  return listOf(editor.draft?.at(list)).flatMap((item, index) => {
    const [step, path] = [mapOf(item), [...list, index]];
    const verb = verbOf(step);
    if (verb !== "send" && verb !== "receive") return eventsOf(editor, [...path, "steps"]);
    const [own, peer] = (verb === "send" ? [step.from, step.to] : [step.to, step.from]).map(textOf);
    const [participant, instance = null] = own.split(/(?<! )#/);
    const [type, fault] = [step.type, step.fault].map((it) => textOf(it) || null);
    return [
      {
        path,
        exchange: {
          verb,
          participant,
          instance,
          peer: peer || null,
          operation: textOf(step[verb]),
          type,
          fault,
          response: step.response === "true",
        },
      },
    ];
  });
}

/** @param {Editor} editor @param {string[]} names @param {string} sender */
async function addMessage(editor, names, sender) {
  const known = [...eventsOf(editor, editor.stepsPath), ...(editor.player.detail.ending?.offers ?? [])];
  const answers = await form("Add a message", [
    { label: "From", options: names, value: sender },
    { label: "To", options: names, value: names.find((name) => name !== sender) },
    { label: "Operation", hints: known.flatMap(({ exchange }) => (exchange ? [exchange.operation] : [])) },
    { label: "Fault", optional: true },
  ]);
  if (!answers) return;
  const [from, to, operation] = answers.map(quoted);
  const rest = { from, to, ...(answers[3] && { fault: quoted(answers[3]) }) };
  await editor.change((draft) => {
    const { length } = listOf(draft.at(editor.stepsPath));
    return [
      draft.adding(editor.stepsPath, { send: operation, ...rest }),
      { op: "insert", path: [...editor.stepsPath, length + 1], value: { receive: operation, ...rest } },
    ];
  });
}

/** @param {Editor} editor @param {Model} model */
export function messageEditor(editor, model) {
  const [events, key] = [eventsOf(editor, editor.stepsPath), `${editor.file} ${editor.index}`];
  const roles = model.nodes.filter((node) => node.kind === "Participant").map((node) => node.id);
  const names = [...new Set([...(arrangements.get(key) ?? roles), ...events.map((it) => lifelineOf(it.exchange))])];
  /** @param {string[]} order */
  const arrange = (order) => {
    arrangements.set(key, order);
    editor.render();
  };
  const addParticipant = async () => {
    const answers = await form("Add a participant", [
      { label: "Role", options: roles },
      { label: "Instance, if the role has several", optional: true },
    ]);
    if (answers) arrange([...names, answers[1] ? answers.join("#") : answers[0]]);
  };
  /** @param {string} name @param {SVGElement} element */
  const onparticipant = (name, element) => {
    const [at, others] = [names.indexOf(name), names.filter((other) => other !== name)];
    menu(element, [
      { label: "Send a message", act: () => addMessage(editor, names, name) },
      at > 0 && { label: "Move left", act: () => arrange(others.toSpliced(at - 1, 0, name)) },
      at < others.length && { label: "Move right", act: () => arrange(others.toSpliced(at + 1, 0, name)) },
      events.every((it) => lifelineOf(it.exchange) !== name) && { label: "Remove", act: () => arrange(others) },
    ]);
  };
  const happenings = events.map(({ path, exchange }, key) => ({
    exchange,
    key,
    status: editor.statusOf(editor.resultOf(path)),
  }));
  const diagram = sequence(happenings, {
    participants: names,
    onparticipant,
    onevent: (key, element) => menu(element, stepItems(editor, events[key].path, element)),
  });
  const buttons = [
    h("button", { "data-focus": "participant", onclick: () => attempt(addParticipant) }, "Add a participant"),
    h(
      "button",
      { "data-focus": "message", onclick: () => attempt(() => addMessage(editor, names, names[0])) },
      "Add a message",
    ),
  ];
  diagram.prepend(h("div", { class: "arranging" }, buttons));
  return diagram;
}
