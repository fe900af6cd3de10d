// What a trace says: which instances there were, how each stood at any point, and which steps touched what.

const LOCAL = " (local)";

/**
 * One model as one instance ran it. A decision within a process has a frame of its own.
 * @typedef {object} Frame
 * @property {string} key
 * @property {string} model
 * @property {number} instance
 * @property {[string, string]} [caller] the calling frame's key, and its activity
 */

/** @param {Detail} detail @returns {{frames: Frame[], keys: string[]}} with the key of each event's frame */
export function framesOf(detail) {
  /** @type {Map<string, Frame>} */
  const frames = new Map();
  /** @type {Map<number, string>} */
  const working = new Map();
  const keys = detail.events.map((event) => {
    if (!event) return "";
    const [kind, , instance, subject, more] = event;
    const own = String(instance);
    if (kind === "entered") working.set(instance, subject);
    if (kind === "started") {
      const caller = /** @type {Frame["caller"]} */ (Array.isArray(more) ? [String(more[0]), more[1]] : undefined);
      frames.set(own, { key: own, model: subject, instance, caller });
    }
    if (kind !== "matched" || frames.get(own)?.model === more) return own;
    const key = `${instance} ${more}`;
    if (!frames.has(key))
      frames.set(key, { key, model: String(more), instance, caller: [own, working.get(instance) ?? ""] });
    return key;
  });
  return { frames: [...frames.values()], keys };
}

/** The lengths of the trace at which stepping stops. @param {Detail} detail */
export function stopsOf({ events }) {
  const stops = events.flatMap((event, index) => {
    const isLastWrite = event?.[0] === "wrote" && events[index + 1]?.[0] !== "wrote";
    return isLastWrite || ["entered", "cancelled", "matched", "incident"].includes(event?.[0] ?? "") ? [index + 1] : [];
  });
  return [...new Set([0, ...stops, events.length])];
}

/** How a frame stood after so many events. @param {Detail} detail @param {string[]} keys @param {Frame} frame @param {number} length */
export function stateOf(detail, keys, frame, length) {
  /** @type {Map<string, string>} */
  const marks = new Map();
  /** @type {Map<string, number>} */
  const tokens = new Map();
  /** @type {Map<string, {value: string, at: number}>} */
  const variables = new Map();
  detail.events.slice(0, length).forEach((event, index) => {
    if (!event) return;
    const [kind, , instance, subject, more, scope] = event;
    if (kind === "wrote" && instance === frame.instance) {
      variables.set(scope ? subject + LOCAL : subject, { value: String(more), at: index + 1 });
    }
    if (keys[index] !== frame.key) return;
    if (kind === "entered" || kind === "took" || kind === "matched") marks.set(subject, "visited");
    if (kind === "cancelled" || kind === "incident") marks.set(subject, kind);
    if (kind === "entered") tokens.set(subject, (tokens.get(subject) ?? 0) + 1);
    if (kind === "left" || kind === "cancelled") tokens.set(subject, Math.max(0, (tokens.get(subject) ?? 0) - 1));
    if (kind !== "ended") return;
    tokens.clear();
    for (const name of variables.keys()) if (name.endsWith(LOCAL)) variables.delete(name);
  });
  for (const [at, instance, values] of detail.snapshots) {
    if (at > length || instance !== frame.instance) continue;
    for (const [name, value] of Object.entries(values)) {
      if (variables.get(name)?.value !== value) variables.set(name, { value, at });
    }
  }
  return { marks, tokens, variables };
}

/** How long the trace was when a step, with all that it holds, was done. @param {Detail} detail @param {number} index */
export function endOf({ steps, events }, index) {
  const next = steps.find((step, other) => other > index && step.depth <= steps[index].depth);
  return Math.min(next?.event ?? events.length, events.length);
}

/**
 * The pin of each activity that a step is about.
 * @param {Detail} detail @param {string[]} keys @param {Frame} frame @param {Model} model @param {boolean} isRunning
 */
export function pinsOf(detail, keys, frame, model, isRunning) {
  /** @type {Map<string, string>} */
  const pins = new Map();
  /** @param {number} index @param {string[]} kinds */
  const during = (index, ...kinds) => {
    const first = detail.steps[index].event ?? detail.events.length;
    const events = detail.events.slice(first, endOf(detail, index));
    return events.flatMap((it, at) => (it && keys[first + at] === frame.key && kinds.includes(it[0]) ? [it] : []));
  };
  detail.steps.forEach((step, index) => {
    const ids = step.nodes.filter(([owner]) => owner === model.id).map(([, id]) => id);
    if (step.starts && !frame.caller)
      ids.push(
        ...during(index, "entered")
          .slice(0, 1)
          .map((event) => event[3]),
      );
    if (step.trigger) {
      const passed = during(index, "entered", "left").map((event) => event[3]);
      const fitting = model.nodes.filter((node) => String(node.trigger) === String(step.trigger));
      ids.push(...fitting.map((node) => node.id).filter((id) => step.status !== "passed" || passed.includes(id)));
    }
    let pin = step.skips && step.status === "passed" ? "skipped" : String(step.status);
    if (isRunning && pin === "failed") pin = "running";
    // A failed expectation that names no activity is shown where the instance had got to.
    if (
      pin === "failed" &&
      !ids.length &&
      !step.exchange &&
      detail.failures.some((failure) => failure.step === index)
    ) {
      const { tokens, marks } = stateOf(detail, keys, frame, endOf(detail, index));
      const waiting = [...tokens].filter(([, count]) => count).map(([id]) => id);
      const isActivity = (id = "") => model.nodes.some((node) => node.id === id && node.kind !== "Scope");
      ids.push(...(waiting.length ? waiting.filter(isActivity) : [...marks.keys()].filter(isActivity).slice(-1)));
    }
    for (const id of ids) {
      if (pins.get(id) !== "failed" && (step.event !== undefined || !pins.has(id))) pins.set(id, pin);
    }
  });
  return pins;
}
