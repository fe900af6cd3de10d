// Recording by playing: each choice among the engine's offers becomes a step, and what follows an expectation.
import { h } from "report/dom.js";
import { nameOf } from "report/results.js";
import { reference, verbOf } from "studio/actions.js";
import { attempt, form } from "studio/dialogs.js";
import { listOf, mapOf, quoted } from "studio/draft.js";
import { messageStep } from "studio/messages.js";

/** @typedef {import("studio/editor.js").Editor} Editor */

/** @param {Offer} offer @param {Model[]} models @returns {DataMap} */
function stepOf({ verb, node, object, actor, response, exchange }, models) {
  if (exchange) return messageStep(exchange);
  const step = { [verb]: object === undefined ? reference(node, models) : quoted(object) };
  return { ...step, ...(actor && { as: quoted(actor) }), ...(response && { with: response }) };
}

/** What holds now, as a step. Variables are checked once the instance has ended. @param {Ending} ending @param {Model[]} models @returns {DataMap} */
export function expectation({ ended, waiting, variables }, models) {
  if (!ended) return { expect: { waiting_at: waiting.map((place) => reference(place, models)) } };
  const end = Array.isArray(ended) ? reference(ended, models) : "true";
  return { expect: { ended: end, ...(Object.keys(variables).length && { vars: variables }) } };
}

/** @param {Editor} editor @param {Offer} offer @param {boolean} asksForData */
async function play(editor, offer, asksForData) {
  if (editor.isRunning) return;
  const step = stepOf(offer, editor.models);
  if (asksForData) {
    const question = { label: "Variables, such as approved: true, amount: 20", optional: true };
    const answers = await form("Play with data", [question]);
    if (!answers) return;
    if (answers[0].trim()) step.with = `{${answers[0]}}`;
  }
  await editor.change((draft) => [draft.adding(editor.stepsPath, step)]);
  await editor.run();
  const { ending, failures } = editor.player.detail;
  if (ending && !failures.length && !offer.exchange) await expect(editor);
}

/** @param {Editor} editor */
export function expect(editor) {
  const { ending } = editor.player.detail;
  return editor.change((draft) => (ending ? [draft.adding(editor.stepsPath, expectation(ending, editor.models))] : []));
}

/** @param {Editor} editor */
export function recorder(editor) {
  const { ending, failures } = editor.player.detail;
  const offers = new Map(
    (failures.length ? [] : (ending?.offers ?? [])).map((offer) => [
      JSON.stringify(stepOf(offer, editor.models)),
      offer,
    ]),
  );
  const buttons = [...offers.values()].map((offer) => {
    const { verb, node, object, actor, exchange } = offer;
    const target = editor.models.find((model) => model.id === node[0])?.nodes.find((it) => it.id === node[1]);
    const label = exchange
      ? `${exchange.participant} ${exchange.verb}s ${exchange.operation} ${exchange.fault ?? exchange.type ?? ""}`
      : `${verb} ${object ?? (target ? nameOf(target) : node[1])}${actor ? ` as ${actor}` : ""}`;
    /** @param {string} text @param {boolean} asksForData */
    const button = (text, asksForData) =>
      h(
        "button",
        {
          "data-focus": "offer",
          "aria-label": asksForData && `${label} with data`,
          onclick: () => attempt(() => play(editor, offer, asksForData)),
        },
        text,
      );
    return h("span", { class: "offer" }, button(label.trim(), false), verb !== "timer" && button("with…", true));
  });
  const last = mapOf(listOf(editor.draft?.at(editor.stepsPath)).at(-1));
  const canExpect = ending && !failures.length && verbOf(last) !== "expect";
  const state = failures.length
    ? "Mend the failed step to play on."
    : ending?.ended
      ? "The instance has ended."
      : "Nothing is offered.";
  return h(
    "div",
    { class: "recorder", role: "group", "aria-label": "Offers" },
    h(
      "span",
      { class: "muted" },
      buttons.length ? "Play next:" : ending || failures.length ? state : "Run the scenario to see what it offers.",
    ),
    buttons,
    canExpect &&
      h("button", { class: "quiet", "data-focus": "offer", onclick: () => expect(editor) }, "Expect this state"),
  );
}
