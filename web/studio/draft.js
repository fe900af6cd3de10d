// A suite's text while it is edited. The server makes each change, so that all other lines stay as they are.
import { ask, problemsOf } from "studio/api.js";

/** @param {Data | undefined} data @returns {DataMap} */
export const mapOf = (data) => (typeof data === "object" && !Array.isArray(data) ? data : {});

/** @param {Data | undefined} data @returns {Data[]} */
export const listOf = (data) => (Array.isArray(data) ? data : []);

/** A value that is text whatever it looks like. @param {string} text */
export const quoted = (text) => JSON.stringify(text);

/** A scalar's text, without quotes. @param {Data | undefined} data @returns {string} */
export const textOf = (data) => (typeof data !== "string" ? "" : data.startsWith('"') ? JSON.parse(data) : data);

/** Any value as one would type it on a line. @param {Data} data @returns {string} */
export function typed(data, isInside = false) {
  if (typeof data === "string")
    return isInside && !/^("|[\p{L}\p{N}$<_-][\p{L}\p{N} $<>_./+-]*$)/u.test(data) ? quoted(data) : data;
  if (Array.isArray(data)) return `[${data.map((item) => typed(item, true)).join(", ")}]`;
  const entries = Object.entries(data).map(
    ([key, value]) => `${/^[\w$.-]+$/.test(key) ? key : quoted(key)}: ${typed(value, true)}`,
  );
  return `{${entries.join(", ")}}`;
}

export class Draft {
  /** @type {Data} */
  tree = {};
  /** @type {Edited["places"]} */
  places = {};
  /** Why the text is no YAML. @type {Problem[]} */
  problems = [];
  /** The file has changed on disk, and so has the draft. */
  isStale = false;
  /** How many stretches of typing have not reached the text yet. */
  typing = 0;
  /** @type {(draft: Draft, isShared: boolean) => void} */
  onchange = () => {};
  /** @type {string[]} */
  #earlier = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** A file that does not exist yet has no version. @param {string} file @param {string} text @param {string | null} version */
  constructor(file, text, version) {
    this.file = file;
    this.text = this.saved = text;
    this.version = version;
  }

  get isChanged() {
    return this.text !== this.saved || this.version === null;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** @param {Path} path @returns {Data | undefined} */
  at(path) {
    /** @type {Data | undefined} */
    let data = this.tree;
    for (const part of path) data = typeof part === "number" ? listOf(data)[part] : mapOf(data)[part];
    return data;
  }

  /** Each job begins with the text that the one before has left. @param {() => Promise<void>} job */
  #inTurn(job) {
    const done = this.#queue.then(job);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {() => Edit[]} edits made when their turn has come */
  edit(edits) {
    return this.#inTurn(async () => {
      const { text, tree, places, shared } = await ask("edit", { file: this.file, text: this.text, edits: edits() });
      this.#earlier.push(this.text);
      Object.assign(this, { text, tree, places });
      this.onchange(this, shared);
    });
  }

  /** @param {string} text */
  async #read(text) {
    try {
      const { tree, places } = await ask("edit", { file: this.file, text, edits: [] });
      Object.assign(this, { text, tree, places, problems: [] });
    } catch (error) {
      Object.assign(this, { text, tree: {}, places: {}, problems: problemsOf(error) });
    }
    this.onchange(this, false);
  }

  /** @param {string} text with the line ends of a text field */
  rewrite(text) {
    return this.#inTurn(() => {
      if (text !== this.text) this.#earlier.push(this.text);
      return this.#read(this.saved.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
    });
  }

  undo() {
    return this.#inTurn(() => this.#read(this.#earlier.pop() ?? this.text));
  }

  /** Takes up what is on disk, unless that would lose changes and `discards` is not set. */
  reload(discards = false) {
    return this.#inTurn(async () => {
      const { text, version } = await ask("open", { file: this.file });
      this.isStale = version !== this.version && this.isChanged && !discards;
      if (!discards && (this.isChanged || this.typing > 0 || version === this.version)) return;
      [this.saved, this.version, this.#earlier] = [text, version, []];
      await this.#read(text);
    });
  }

  save() {
    return this.#inTurn(async () => {
      this.version = await ask("save", { file: this.file, text: this.text, version: this.version });
      this.saved = this.text;
    });
  }

  /** Sets a value, and makes the maps above it that are missing. @param {Path} path @param {Data} value @returns {Edit} */
  setting(path, value) {
    const above = path.slice(0, -1);
    if (typeof this.at(above) === "object" || !above.length) return { op: "set", path, value };
    return this.setting(above, { [String(path.at(-1))]: value });
  }

  /** Adds to a list, which need not exist yet; by default at its end. @param {Path} path @param {Data} value @param {number} [index] @returns {Edit} */
  adding(path, value, index) {
    const { length } = listOf(this.at(path));
    return length ? { op: "insert", path: [...path, index ?? length], value } : this.setting(path, [value]);
  }

  /** Removes a value, and the key above it that would be left empty. @param {Path} path @returns {Edit} */
  removing(path) {
    const above = path.slice(0, -1);
    const key = above.at(-1);
    const isLast = Object.keys(this.at(above) ?? {}).length === 1;
    const isOptional = typeof key === "string" && !["expect", "set", "steps", "scenarios"].includes(key);
    return isLast && isOptional ? this.removing(above) : { op: "remove", path };
  }
}
