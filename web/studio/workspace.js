// The project as the studio knows it: its files, the latest results, and the drafts.
import { Results, count } from "report/results.js";
import { ask } from "studio/api.js";
import { notify } from "studio/dialogs.js";
import { Draft } from "studio/draft.js";

export class Workspace {
  /** @type {Survey} */
  survey = { name: "", stamp: "", suites: [], errors: [], engines: [], services: false };
  results = new Results();
  /** By file. @type {Map<string, Draft>} */
  drafts = new Map();
  /** The suites that are running. @type {Set<string>} */
  running = new Set();
  /** A name from the settings; without one, the embedded engine. @type {string | undefined} */
  engine;
  /** Statuses or names have changed. */
  onchange = () => {};
  #serial = 0;
  /** By file and position: scenarios that have run since their suite did. @type {Map<string, Map<number, Status>>} */
  #alone = new Map();
  /** The latest run of each suite; an earlier one that ends later is dropped. @type {Map<string, number>} */
  #latest = new Map();

  /** Nothing outside this process is started unasked. */
  get runsByItself() {
    return !this.engine && !this.survey.services;
  }

  /** Takes up any change on disk; says whether there was one. */
  async refresh() {
    if (this.survey.stamp && this.survey.stamp === (await ask("stamp"))) return false;
    /** @type {Model[]} */
    const models = [];
    this.survey = await ask("survey", {}, (message) => message.type === "model" && models.push(message));
    this.results.models.clear();
    for (const model of models) this.results.models.set(model.id, model);
    for (const draft of this.drafts.values()) {
      if (this.survey.suites.some((suite) => suite.file === draft.file)) await draft.reload();
      else if (!draft.isChanged) this.drafts.delete(draft.file);
    }
    this.forget();
    this.onchange();
    return true;
  }

  /** Runs one suite or all, as their drafts have them. @param {string} [file] */
  async run(file) {
    const files = file ? [file] : [...this.survey.suites.map((suite) => suite.file), ...this.drafts.keys()];
    const [results, serial] = [new Results(), ++this.#serial];
    const changed = [...this.drafts.values()].filter((draft) => draft.isChanged);
    const drafts = Object.fromEntries(changed.map((draft) => [draft.file, draft.text]));
    files.forEach((it) => this.#latest.set(it, serial));
    files.forEach((it) => this.running.add(it));
    this.onchange();
    try {
      await ask("run", { file, drafts, traces: !this.runsByItself, engine: this.engine }, (message) => {
        (message.type === "model" ? this.results : results).take(message);
        if (message.type !== "suite" && message.type !== "unusable") return;
        if (this.#latest.get(message.file) !== serial) return;
        this.#alone.delete(message.file);
        this.results.suites.set(message.file, /** @type {Suite} */ (results.suites.get(message.file)));
        this.onchange();
      });
      if (!file && files.every((it) => this.#latest.get(it) === serial)) this.results.summary = results.summary;
      if (this.engine && results.summary?.errors.length) notify(results.summary.errors.map((message) => ({ message })));
    } finally {
      files.forEach((it) => this.running.delete(it));
      this.onchange();
    }
  }

  /** @param {string} file */
  async draftOf(file) {
    const known = this.drafts.get(file);
    if (known) return known;
    const draft = new Draft(file, "", "");
    await draft.reload(true);
    this.drafts.set(file, draft);
    return draft;
  }

  /** The latest results of a suite's scenarios, one list of example rows for each. @param {string} file */
  runsOf(file) {
    /** @type {Scenario[][]} */
    const groups = [];
    for (const run of this.results.suites.get(file)?.scenarios ?? []) {
      if (run.row === 0 || !groups.length) groups.push([]);
      groups.at(-1)?.push(run);
    }
    return groups;
  }

  /** Notes the result of a scenario that ran alone. @param {string} file @param {number} index @param {Scenario} result */
  note(file, index, result) {
    this.#alone.set(file, (this.#alone.get(file) ?? new Map()).set(index, result.status));
    this.onchange();
  }

  /** For each of a suite's scenarios that has a result. @param {string} file @param {number} length */
  statusesOf(file, length) {
    const runs = this.runsOf(file);
    return Array.from({ length }, (_, index) => {
      const own = runs[index] ?? [];
      return this.#alone.get(file)?.get(index) ?? ["failed", "passed", "skipped"].find((status) => count(own, status));
    });
  }

  /** Results of files as they were, or of another engine, must not pass for the present ones. @param {string} [file] */
  forget(file) {
    for (const known of [this.results.suites, this.#alone, this.#latest]) {
      if (file) known.delete(file);
      else known.clear();
    }
    this.results.summary = undefined;
  }
}
