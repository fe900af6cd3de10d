// The page of one scenario: its diagram and its steps, which both edit the suite's draft.
import { badge, choice, fill, h, heading, icon, iconButton, problem } from "report/dom.js";
import { NO_RUN, Player } from "report/player.js";
import { Results } from "report/results.js";
import { stepList, strays } from "report/steps.js";
import { isNamed } from "studio/actions.js";
import { ask, problemsOf } from "studio/api.js";
import { attempt, menu } from "studio/dialogs.js";
import { mapOf, textOf } from "studio/draft.js";
import { fields } from "studio/fields.js";
import { messageEditor } from "studio/messages.js";
import { activitiesOf, additions, pick, stepsOn } from "studio/picking.js";
import { recorder } from "studio/recorder.js";
import { scenarioItems } from "studio/scenario.js";
import { textField } from "studio/source.js";
import { stepRows } from "studio/steps.js";

/** @typedef {import("studio/draft.js").Draft} Draft */

export class Editor {
  isRunning = false;
  /** @type {Model[]} */
  models = [];
  /** @type {Scenario | undefined} */
  #result;
  /** Why it could not run. @type {Problem[]} */
  #problems = [];
  /** Which example row. */
  #row = 0;
  /** Counts the runs, so that only the latest is shown. */
  #serial = 0;
  /** The places of the steps in the text that has run. @type {Edited["places"]} */
  #places = {};
  #showsText = false;
  /** What is to have the focus after the next change. @type {string | undefined} */
  #focus;
  /** The step that is to be scrolled to after the next change. @type {string | undefined} */
  #added;
  #heading = h("div");
  #list = h("div", { class: "scroll" });
  #footer = h("div");

  /**
   * @param {import("studio/workspace.js").Workspace} workspace @param {string} file @param {number} index
   * @param {Draft | undefined} draft none for a suite that can only be run
   */
  constructor(workspace, file, index, draft) {
    this.workspace = workspace;
    this.file = file;
    this.index = index;
    this.draft = draft;
    this.path = ["scenarios", index];
    this.stepsPath = [...this.path, "steps"];
    this.player = new Player(workspace.results.models);
    this.#row = Math.max(0, workspace.runsOf(file)[index]?.findIndex((run) => run.status === "failed") ?? 0);
    this.element = h("div", { class: "player" }, this.#heading, this.player.element);
    const views = choice("Editor", ["Steps", "Text"], (view) => {
      this.#showsText = view === "Text";
      this.render();
    });
    /** @type {HTMLButtonElement} */
    const add = h("button", { onclick: () => menu(add, additions(this, add)) }, icon("plus"), "Add a step");
    const tools = draft ? [views, h("span", { class: "grow" }), add] : h("h2", {}, "Steps");
    fill(this.player.panel, h("header", { class: "bar" }, tools), this.#list, this.#footer);
    if (!draft) return;
    this.player.canvas.onpick = (id, element) => pick(this, id, element);
    this.player.marking = (model) => {
      const nodes = activitiesOf(model);
      const planned = this.#result ? [] : nodes.filter((node) => stepsOn(this, model, node).length);
      return { pickable: new Set(nodes.map((node) => node.id)), planned: planned.map((node) => node.id) };
    };
  }

  /** Loads the models, and runs the scenario if that is harmless. */
  async open() {
    const { results } = this.workspace;
    const ids = await ask("models", { file: this.file, text: this.draft?.text }, (it) => results.take(it)).catch(
      () => [],
    );
    this.models = ids.flatMap((id) => results.models.get(id) ?? []);
    const earlier = this.draft?.isChanged ? undefined : this.workspace.runsOf(this.file)[this.index]?.[this.#row];
    if (this.workspace.runsByItself || !earlier?.detail) return this.changed();
    [this.#result, this.#places] = [earlier, this.draft?.places ?? {}];
    this.#show(earlier.detail);
  }

  /** The draft is no longer what has run. */
  async changed() {
    if (this.workspace.runsByItself) return this.run();
    [this.#result, this.#problems, this.isRunning] = [undefined, [], false];
    this.#serial += 1;
    this.#show(NO_RUN);
  }

  async run() {
    const [serial, results, { workspace, file, draft }] = [++this.#serial, new Results(), this];
    const job = {
      file,
      drafts: draft ? { [file]: draft.text } : {},
      traces: true,
      only: [this.index, this.#row],
      engine: workspace.engine,
    };
    const places = draft?.places ?? {};
    /** @type {Problem[]} */
    let problems;
    this.isRunning = true;
    this.element.setAttribute("aria-busy", "true");
    // An embedded run is over at once, and showing its progress would only flicker.
    const isWatched = !workspace.runsByItself;
    if (isWatched) {
      this.#result = undefined;
      this.#show(NO_RUN);
    }
    try {
      await ask("run", job, (message) => {
        (message.type === "model" ? workspace.results : results).take(message);
        if (message.type !== "progress" || !isWatched || serial !== this.#serial) return;
        this.#places = places;
        this.#show(message.detail);
      });
      problems = [
        ...(results.suites.get(file)?.errors ?? []),
        ...(results.summary?.errors ?? []).map((message) => ({ message })),
      ];
    } catch (error) {
      problems = problemsOf(error);
    }
    if (serial !== this.#serial) return;
    const [suite, [result]] = [results.suites.get(file), results.scenarios];
    if (suite?.models.length) this.models = suite.models.flatMap((id) => workspace.results.models.get(id) ?? []);
    if (result?.status === "skipped") problems.push({ message: `Not run: ${result.note}` });
    [this.isRunning, this.#result, this.#problems, this.#places] = [false, result, problems, places];
    const hasRows = (workspace.survey.suites.find((it) => it.file === file)?.scenarios[this.index]?.runs ?? 1) > 1;
    if (result && isWatched && !hasRows) workspace.note(file, this.index, result);
    this.#show(result?.detail ?? NO_RUN);
  }

  /** @param {Detail} detail */
  #show(detail) {
    this.player.load(
      detail,
      this.models.map((model) => model.id),
      this.isRunning,
    );
    this.render();
  }

  /** @param {(draft: Draft) => Edit[]} edits @param {Path} [focus] the step that is to have the focus afterwards */
  change(edits, focus) {
    const { draft } = this;
    this.#focus = focus?.join("/");
    /** @param {Edit[]} made */
    const noted = (made) => {
      this.#added = made.findLast((edit) => edit.op === "insert")?.path.join("/");
      return made;
    };
    return attempt(() => draft?.edit(() => noted(edits(draft))));
  }

  /** The position of a step's result, or -1. @param {Path} path */
  resultOf(path) {
    const places = this.#places[`/${path.join("/")}`] ?? [];
    return this.player.detail.steps.findIndex(
      (step) => step.file === this.file && places.includes(`${step.line}:${step.column}`),
    );
  }

  /** @param {number} result */
  statusOf(result) {
    const status = this.player.detail.steps[result]?.status;
    return this.isRunning && status === "failed" ? "running" : status;
  }

  /** @param {string} name */
  nodeNamed(name) {
    return this.models.flatMap((model) => model.nodes.filter((node) => isNamed(model, node, name)))[0];
  }

  /** @returns {import("studio/actions.js").Hints} */
  get hints() {
    const variables = this.player.detail.events.flatMap((event) => (event?.[0] === "wrote" ? [event[3]] : []));
    return { variables, users: Object.keys(mapOf(this.draft?.at(["users"]))) };
  }

  /** The scenarios that a `call` could run, as this suite would name them. */
  get childTests() {
    const folder = this.file.split(/[\\/]/).slice(0, -1);
    return this.workspace.survey.suites
      .filter((suite) => suite.editable)
      .flatMap(({ file, scenarios }) => {
        const parts = file.split(/[\\/]/);
        const common = [...folder, ""].findIndex((name, at) => name !== parts[at]);
        const path =
          file === this.file ? "" : [...folder.slice(common).map(() => ".."), ...parts.slice(common)].join("/");
        return scenarios.filter(({ runs }) => runs === 1).map(({ name }) => `${path}#${name}`);
      });
  }

  #title() {
    const { draft, workspace } = this;
    const entry = workspace.survey.suites.find((suite) => suite.file === this.file)?.scenarios[this.index];
    const scenario = mapOf(draft?.at(this.path));
    const status = this.isRunning ? "running" : this.#problems.length ? "failed" : this.#result?.status;
    const onchange = () => {
      this.#row = Math.max(0, row.valueAsNumber - 1 || 0);
      this.changed();
    };
    /** @type {HTMLInputElement} */
    const row = h("input", {
      type: "number",
      min: 1,
      max: entry?.runs,
      value: this.#row + 1,
      "data-focus": "row",
      onchange,
    });
    const more = iconButton("more", "Actions of the scenario", () => draft && menu(more, scenarioItems(this, draft)));
    more.dataset.focus = "scenario";
    const isSkipped = draft ? "skip" in scenario && scenario.skip !== "false" : entry?.skipped;
    return heading(
      [badge(status), this.#result?.name ?? (textOf(scenario.name) || entry?.name)],
      `${this.file}${isSkipped ? " · skipped when its suite runs" : ""}${draft ? "" : " · the studio runs this format, but does not edit it"}`,
      (entry?.runs ?? 1) > 1 && h("label", { class: "muted" }, "Example ", row),
      h("button", { "data-focus": "run", title: "Ctrl+Enter", onclick: () => this.run() }, icon("play"), "Run"),
      draft && more,
    );
  }

  /** @param {Draft} draft */
  #steps(draft) {
    const { detail } = this.player;
    const setup = draft.at(["setup"]) && [
      h("p", { class: "muted small caption" }, "Setup of the suite"),
      stepRows(this, ["setup"]),
      h("hr"),
    ];
    const settings = h("div", { class: "outcome" }, fields(this, this.path, ["name", "steps", "skip"]));
    return [settings, ...(setup || []), stepRows(this, this.stepsPath), ...strays(detail)];
  }

  render() {
    const { draft, player } = this;
    const active = document.activeElement;
    const focused = this.#focus ?? (active instanceof HTMLElement ? active.dataset.focus : undefined);
    // What is being typed, and has not reached the draft yet, must outlive the drawing.
    const typing = active instanceof HTMLInputElement && active.value !== active.defaultValue ? active : undefined;
    if (typing) typing.dataset.isRedrawn = "true";
    const seek = (/** @type {number} */ index) => player.seekStep(index);
    fill(this.#heading, this.#title());
    const problems = (draft?.problems.length ? draft.problems : this.#problems).map((it) => problem(it));
    if (draft && this.#showsText) {
      const field = textField(draft);
      if (field.parentNode !== this.#list) fill(this.#list, field);
    } else fill(this.#list, draft ? this.#steps(draft) : stepList(player.detail, seek));
    fill(this.#footer, h("div", { class: "problems" }, problems), draft && !problems.length && recorder(this));
    this.element.setAttribute("aria-busy", String(this.isRunning));
    const choreography = this.models.find((model) => model.kind === "Choreography");
    if (draft && choreography) player.setSequence(messageEditor(this, choreography));
    else player.showMessages(seek);
    const target = [...this.element.querySelectorAll("[data-focus]")].find(
      (it) => it.getAttribute("data-focus") === focused,
    );
    if (typing && target instanceof HTMLInputElement) target.value = typing.value;
    if (target instanceof HTMLElement && !document.querySelector("dialog")) target.focus();
    if (typing && target instanceof HTMLInputElement && target.type === "text")
      target.setSelectionRange(typing.selectionStart, typing.selectionEnd);
    this.#list.querySelector(`[data-focus="${this.#added}"]`)?.closest(".step")?.scrollIntoView({ block: "nearest" });
    this.#focus = this.#added = undefined;
  }
}
