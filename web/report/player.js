// One run of a scenario on its diagrams, to step through.
import { Canvas, PINS } from "report/canvas.js";
import { badge, choice, fill, h, iconButton } from "report/dom.js";
import { Inspector, describe } from "report/inspector.js";
import { nameOf } from "report/results.js";
import { sequence } from "report/sequence.js";
import { endOf, framesOf, pinsOf, stateOf, stopsOf } from "report/trace.js";

/** @typedef {import("report/trace.js").Frame} Frame */

/** @type {Detail} */
export const NO_RUN = {
  steps: [],
  failures: [],
  assertions: [],
  warnings: [],
  events: [],
  snapshots: [],
  ending: null,
};

export class Player {
  canvas = new Canvas();
  inspector = new Inspector((position) => this.seek(position));
  /** Beside the diagram: the steps. */
  panel = h("section", { class: "panel", "aria-label": "Steps" });
  detail = NO_RUN;
  /** For an editor: which elements can be picked, and which have a step that has not run. */
  marking = (/** @type {Model} */ model) => ({
    pickable: new Set(model.nodes.filter((node) => this.callee(node.id)).map((node) => node.id)),
    planned: /** @type {string[]} */ ([]),
  });
  /** @type {Frame[]} */
  #frames = [];
  /** @type {string[]} */
  #keys = [];
  /** @type {Frame | undefined} */
  #frame;
  #stops = [0];
  #position = 0;
  #isRunning = false;
  /** @type {HTMLSelectElement} */
  #picker = h("select", {
    "aria-label": "Instance",
    onchange: () => this.open(this.#frames[this.#picker.selectedIndex]),
  });
  /** @type {HTMLInputElement} */
  #slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Trace",
    oninput: () => this.seek(this.#stops[this.#slider.valueAsNumber]),
  });
  #caption = h("output", { class: "grow ellipsis" });
  #legend = h("div", { class: "legend" });
  #messages = h("div", { class: "canvas", hidden: true });
  #views = choice("View", ["Sequence", "Model"], (view) =>
    this.#showSequence((this.#wantsSequence = view === "Sequence")),
  );
  #wantsSequence = true;

  /** @param {Map<string, Model>} models */
  constructor(models) {
    this.models = models;
    this.canvas.onpick = (id) => this.open(this.callee(id));
    this.canvas.element.append(this.#legend);
    const transport = h(
      "div",
      { class: "bar transport" },
      iconButton("first", "To the start", () => this.seek(0)),
      iconButton("back", "Step backwards", () => this.seek(this.#stops.findLast((it) => it < this.#position) ?? 0)),
      iconButton("forward", "Step forwards", () =>
        this.seek(this.#stops.find((it) => it > this.#position) ?? this.#position),
      ),
      iconButton("last", "To the end", () => this.seek(this.detail.events.length)),
      [this.#slider, this.#caption, this.#views, this.#picker],
      iconButton("down", "Hide or show the panels", () => this.element.classList.toggle("tall")),
    );
    this.#views.hidden = true;
    const stage = h("div", { class: "stage" }, this.canvas.element, this.#messages);
    /** @type {HTMLElement} */
    this.element = h(
      "div",
      { class: "player" },
      stage,
      transport,
      h("div", { class: "panels" }, this.panel, this.inspector.element),
    );
  }

  /**
   * Shows a run at its end, on the model that was shown before if it has that.
   * @param {Detail} detail @param {string[]} models those to offer even if the run did not reach them
   */
  load(detail, models = [], isRunning = false) {
    const { frames, keys } = framesOf(detail);
    const unreached = models.filter((model) => !frames.some((frame) => frame.model === model));
    this.#frames = [...frames, ...unreached.map((model) => ({ key: model, model, instance: -1 }))];
    [this.detail, this.#keys, this.#stops, this.#isRunning] = [detail, keys, stopsOf(detail), isRunning];
    this.#position = detail.events.length;
    this.#slider.max = String(this.#stops.length - 1);
    /** @param {Frame} frame */
    const title = ({ model, caller }) =>
      `${caller ? "↳ " : ""}${nameOf(this.models.get(model) ?? { id: model, label: null })}`;
    fill(
      this.#picker,
      this.#frames.map((frame) => h("option", {}, title(frame))),
    );
    this.#picker.hidden = this.#frames.length < 2;
    this.inspector.setLog(() => this.#log());
    this.open(this.#frames.find((frame) => frame.model === this.#frame?.model) ?? this.#frames[0]);
  }

  /** Shows a sequence diagram in the place of the model. @param {HTMLElement | undefined} diagram */
  setSequence(diagram) {
    const top = this.#messages.firstElementChild?.scrollTop ?? 0;
    fill(this.#messages, diagram);
    this.#views.hidden = !diagram;
    this.#showSequence(Boolean(diagram) && this.#wantsSequence);
    diagram?.scrollTo({ top });
  }

  /** The run's own messages, if it has any. @param {(step: number) => void} onevent */
  showMessages(onevent) {
    const happenings = this.detail.steps.flatMap(({ exchange, status, title }, key) =>
      exchange ? [{ exchange, status, title, key }] : [],
    );
    this.setSequence(happenings.length ? sequence(happenings, { onevent }) : undefined);
  }

  /** @param {boolean} isShown */
  #showSequence(isShown) {
    this.#messages.hidden = !isShown;
    this.canvas.element.hidden = isShown;
  }

  /** The frame that an activity of the shown one has called. @param {string} id */
  callee(id) {
    return this.#frames.find(({ caller }) => caller?.[0] === this.#frame?.key && caller?.[1] === id);
  }

  /** @param {Frame | undefined} frame */
  open(frame) {
    this.#frame = frame;
    this.#picker.selectedIndex = frame ? this.#frames.indexOf(frame) : -1;
    this.canvas.show(frame && this.models.get(frame.model));
    this.draw();
  }

  /** @param {number} index */
  seekStep(index) {
    this.seek(endOf(this.detail, index));
    this.#markStep(index);
  }

  /** Goes to the point after so many events, and follows it into the instance of the last. @param {number} position */
  seek(position) {
    this.#position = position;
    const last = this.#lastEvent();
    this.open(this.#frames.find((frame) => frame.key === this.#keys[last]) ?? this.#frames[0]);
    this.canvas.reveal(this.detail.events[last]?.[3] ?? "");
    this.#markStep(this.detail.steps.findLastIndex((step) => step.event !== undefined && step.event < position));
  }

  #lastEvent() {
    return this.detail.events.findLastIndex((event, index) => index < this.#position && event);
  }

  /** @param {number} index */
  #markStep(index) {
    for (const item of this.panel.querySelectorAll("[data-step]")) {
      const isCurrent = item.getAttribute("data-step") === String(index);
      item.setAttribute("aria-current", String(isCurrent));
      if (isCurrent) item.scrollIntoView({ block: "nearest" });
    }
  }

  draw() {
    const [frame, model, position] = [this.#frame, this.canvas.model, this.#position];
    const stop = this.#stops.findLastIndex((it) => it <= position);
    const last = this.#lastEvent();
    const caption = last < 0 ? "Before the start" : this.#describe(last)[1];
    this.#slider.value = String(stop);
    this.#slider.setAttribute("aria-valuetext", caption);
    fill(this.#caption, h("span", { class: "muted" }, `${stop} / ${this.#stops.length - 1}  `), caption);
    if (!frame || !model) return this.inspector.showVariables(new Map(), 0);
    const { marks, tokens, variables } = stateOf(this.detail, this.#keys, frame, position);
    const { pickable, planned } = this.marking(model);
    const isAtEnd = position === this.detail.events.length;
    const tested = pinsOf(this.detail, this.#keys, frame, model, this.#isRunning);
    /** @type {Map<string, string>} */
    const pins = new Map();
    for (const { id, kind } of model.nodes) {
      const pin = tested.get(id) ?? (planned.includes(id) ? "planned" : marks.has(id) ? "visited" : undefined);
      if (pin && kind !== "Rule" && (isAtEnd || marks.has(id))) pins.set(id, pin);
    }
    this.canvas.paint({ marks, tokens, pins, pickable });
    const used = new Set(pins.values());
    fill(
      this.#legend,
      Object.keys(PINS)
        .filter((pin) => used.has(pin))
        .map((pin) => h("span", {}, badge(pin), PINS[pin])),
    );
    this.inspector.showVariables(variables, isAtEnd ? position : (this.#stops[stop - 1] ?? 0));
  }

  /** @param {number} index */
  #describe(index) {
    const event = /** @type {TraceEvent} */ (this.detail.events[index]);
    const model = this.models.get(this.#frames.find((frame) => frame.key === this.#keys[index])?.model ?? "");
    /** @param {string} id */
    const name = (id) =>
      nameOf(this.models.get(id) ?? model?.nodes.find((node) => node.id === id) ?? { id, label: null });
    return describe(event, name);
  }

  /** @returns {import("report/inspector.js").LogLine[]} */
  #log() {
    const { steps, events, failures, warnings } = this.detail;
    const lines = [
      ...steps.flatMap(({ event, title }) =>
        event === undefined ? [] : [{ level: "info", text: `▸ ${title}`, position: event, order: event + 0.2 }],
      ),
      ...events.flatMap((event, index) => {
        if (!event) return [];
        const [level, text] = this.#describe(index);
        return [{ level, text, time: event[1], position: index + 1, order: index + 1 }];
      }),
      ...failures.map(({ step, message }) => {
        const position = step === null ? events.length : endOf(this.detail, step);
        return { level: "error", text: message, position, order: position + 0.3 };
      }),
      ...warnings.map((text) => ({ level: "warning", text, position: events.length, order: events.length + 1 })),
    ];
    return lines.sort((one, other) => one.order - other.order);
  }
}
