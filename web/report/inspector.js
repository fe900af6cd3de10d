// The variables at a point of the trace, and the whole log.
import { choice, fill, h, table } from "report/dom.js";

const MOST_LINES = 2000;

/** An event as a level and a sentence. @param {TraceEvent} event @param {(id: string) => string} name */
export function describe([kind, , , subject, more], name) {
  /** @type {Record<string, () => [string, string]>} */
  const sentences = {
    started: () => ["info", `Started ${name(subject)}`],
    entered: () => ["info", `Entered ${name(subject)}`],
    left: () => ["debug", `Left ${name(subject)}`],
    cancelled: () => ["warning", `Cancelled ${name(subject)}`],
    took: () => ["debug", `Took ${name(subject)}`],
    matched: () => ["info", `Matched ${name(subject)}`],
    called: () => ["info", `The mock ${subject} answered`],
    incident: () => ["error", `Incident at ${name(subject)}: ${more}`],
    ended: () => ["info", subject ? `Ended at ${name(subject)}` : "Ended"],
    wrote: () => ["debug", `${subject} = ${more}`],
    note: () => ["info", String(more)],
  };
  return sentences[kind]();
}

/** @typedef {{level: string, text: string, position: number, time?: number}} LogLine */

export class Inspector {
  #variables = h("div", { class: "scroll" });
  #lines = h("div", { class: "scroll log", role: "log", "aria-live": "off" });
  #level = "All";
  /** @type {() => LogLine[]} */
  #log = () => [];

  /** @param {(position: number) => void} seek */
  constructor(seek) {
    this.seek = seek;
    const levels = choice("Level", ["All", "Info", "Warning", "Error"], (level) => {
      this.#level = level;
      this.#showLog();
    });
    /** @param {string} tab */
    const open = (tab) => {
      this.#lines.hidden = levels.hidden = tab !== "Log";
      this.#variables.hidden = tab === "Log";
      this.#showLog();
    };
    const bar = h(
      "header",
      { class: "bar" },
      choice("Panel", ["Variables", "Log"], open),
      h("span", { class: "grow" }),
      levels,
    );
    this.element = h(
      "section",
      { class: "panel", "aria-label": "Variables and log" },
      bar,
      this.#variables,
      this.#lines,
    );
    open("Variables");
  }

  /** Those written after `since` stand out. @param {Map<string, {value: string, at: number}>} variables @param {number} since */
  showVariables(variables, since) {
    const rows = [...variables].map(([name, { value, at }]) => [name, at > since ? h("mark", {}, value) : value]);
    fill(
      this.#variables,
      rows.length ? table(["Name", "Value"], rows, "variables") : h("p", { class: "empty" }, "No variables"),
    );
  }

  /** @param {() => LogLine[]} log */
  setLog(log) {
    this.#log = log;
    this.#showLog();
  }

  /** A level shows itself and what is graver. */
  #showLog() {
    if (this.#lines.hidden) return;
    const order = ["debug", "info", "warning", "error"];
    const lines = this.#log().filter((line) => order.indexOf(line.level) >= order.indexOf(this.#level.toLowerCase()));
    const rows = lines
      .slice(-MOST_LINES)
      .map(({ level, text, position, time }) =>
        h(
          "p",
          { class: level, onclick: () => this.seek(position) },
          h(
            "time",
            { class: "muted" },
            time === undefined ? "" : new Date(time).toISOString().slice(5, 19).replace("T", " "),
          ),
          h("span", {}, text),
        ),
      );
    const note =
      lines.length > MOST_LINES ? `The last ${MOST_LINES} of ${lines.length} lines` : "Nothing at this level";
    fill(this.#lines, (lines.length !== rows.length || !rows.length) && h("div", { class: "empty" }, note), rows);
  }
}
