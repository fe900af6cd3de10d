// What the messages of a run add up to.

/** @param {{status?: string}[]} items @param {string} status */
export const count = (items, status) => items.reduce((sum, item) => sum + Number(item.status === status), 0);

/** One failed scenario fails its suite. @param {Suite} suite @returns {Status} */
export function statusOf(suite) {
  if (suite.errors.length || count(suite.scenarios, "failed")) return "failed";
  return count(suite.scenarios, "passed") ? "passed" : "skipped";
}

/** @param {{label: string | null, id: string, key?: string}} it */
export const nameOf = (it) => it.label?.replace(/\s+/g, " ").trim() || (it.key ?? it.id);

/** Rounded down, so that only all is 100. @param {Coverage[]} coverages @param {(keyof Coverage)[]} sorts */
export function percent(coverages, sorts = ["nodes", "flows", "rules"]) {
  const marks = coverages.flatMap((coverage) => sorts.flatMap((sort) => Object.values(coverage[sort])));
  return marks.length ? Math.floor((marks.filter(Boolean).length * 1000) / marks.length) / 10 : undefined;
}

export class Results {
  /** @type {Map<string, Model>} */
  models = new Map();
  /** By file. @type {Map<string, Suite>} */
  suites = new Map();
  /** @type {Summary | undefined} */
  summary;
  /** @type {Findings[]} */
  findings = [];
  /** @type {Simulation | undefined} */
  simulation;
  /** @type {Suite | undefined} */
  #current;

  /** @param {Message} message */
  take(message) {
    switch (message.type) {
      case "model":
        this.models.set(message.id, message);
        break;
      case "suite":
        this.#current = { ...message, errors: [], scenarios: [] };
        this.suites.set(message.file, this.#current);
        break;
      case "scenario":
        this.#current?.scenarios.push(message);
        break;
      case "unusable":
        this.suites.set(message.file, { ...message, name: message.file, models: [], warnings: [], scenarios: [] });
        break;
      case "summary":
        this.summary = message;
        break;
      case "findings":
        this.findings.push(message);
        break;
      case "simulation":
        this.simulation = message;
    }
  }

  get scenarios() {
    return [...this.suites.values()].flatMap((suite) => suite.scenarios);
  }
}
