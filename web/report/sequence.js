// A scenario of messages as a sequence diagram, with each event green or red.
import { ICONS, h, s } from "report/dom.js";

const [COLUMN, ROW, TOP] = [200, 26, 66];
const MOST_EVENTS = 1000;

/** @typedef {{exchange: Exchange, status?: string, title?: string, key: number}} Happening */

/** @param {Exchange} it */
export const lifelineOf = (it) => (it.instance ? `${it.participant}#${it.instance}` : it.participant);

/** @param {string} text */
const brief = (text, most = 24) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {string} label @param {((element: SVGElement) => void) | undefined} act */
function pressable(label, act) {
  /** @param {Event} event */
  const onclick = (event) => {
    event.preventDefault();
    act?.(/** @type {SVGElement} */ (event.currentTarget));
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => [" ", "Enter"].includes(event.key) && onclick(event);
  return act ? { role: "button", tabindex: 0, "aria-label": label, onclick, onkeydown } : {};
}

/**
 * Each send is joined to the first later receive that fits it.
 * @param {Happening[]} all
 * @param {{participants?: string[], onevent?: (key: number, element: SVGElement) => void,
 *   onparticipant?: (name: string, element: SVGElement) => void}} options
 */
export function sequence(all, { participants = [], onevent, onparticipant }) {
  // Of a long conversation, the part around its first failure is shown.
  const failure = all.findIndex((it) => it.status === "failed");
  const first = all.length > MOST_EVENTS ? Math.max(0, failure - MOST_EVENTS / 2) : 0;
  const happenings = all.slice(first, first + MOST_EVENTS);
  const names = [...new Set([...participants, ...happenings.map((it) => lifelineOf(it.exchange))])];
  /** @param {string} name */
  const xOf = (name) => (names.indexOf(name) + 0.5) * COLUMN;
  const height = TOP + (happenings.length + 1) * ROW;
  /** @type {Set<number>} */
  const answered = new Set();
  const arrows = happenings.map(({ exchange: sent, status }, row) => {
    if (answered.has(row)) return null;
    /** @param {Happening} other @param {number} at */
    const fits = ({ exchange: it }, at) =>
      at > row &&
      !answered.has(at) &&
      it.verb === "receive" &&
      it.operation === sent.operation &&
      lifelineOf(it) !== lifelineOf(sent) &&
      (sent.peer ?? it.participant) === it.participant &&
      (it.peer ?? sent.participant) === sent.participant &&
      it.fault === sent.fault;
    const other = sent.verb === "send" ? happenings.findIndex(fits) : -1;
    const [x, y] = [xOf(lifelineOf(sent)), TOP + row * ROW];
    const text = brief(`${sent.operation}${sent.fault ? ` ⚠ ${sent.fault}` : sent.type ? `(${sent.type})` : ""}`, 28);
    const side = sent.peer && names.includes(sent.peer) && xOf(sent.peer) < x ? -1 : 1;
    let [from, to] = [
      [x, y],
      [x + side * (COLUMN / 2 - 10), y],
    ];
    if (other >= 0) {
      answered.add(other);
      to = [xOf(lifelineOf(happenings[other].exchange)), TOP + other * ROW];
    } else if (sent.verb === "receive") [from, to] = [to, from];
    const angle = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
    const mark =
      status === "failed" || happenings[other]?.status === "failed" ? "incident" : status === "passed" ? "visited" : "";
    const label =
      other >= 0 ? { x: (from[0] + to[0]) / 2, y: (from[1] + to[1]) / 2 - 10 } : { x: x + side * 12, y: y - 7 };
    return s(
      "g",
      { class: `edge ${sent.response || sent.fault ? "dashed" : ""}`, "data-mark": mark },
      s("path", { class: "line", d: `M${from}L${to}` }),
      s("path", { class: "tip", d: "M-10 0l-8-4v8z", transform: `translate(${to}) rotate(${angle})` }),
      s("text", { ...label, class: `outside ${other >= 0 ? "" : side > 0 ? "start" : "end"}` }, text),
    );
  });
  const lifelines = names.map((name) =>
    s(
      "g",
      { class: "shape", ...pressable(name, onparticipant && ((element) => onparticipant(name, element))) },
      s("path", { class: "lifeline", d: `M${xOf(name)} 40V${height}` }),
      s("rect", { class: "body", x: xOf(name) - 80, y: 8, width: 160, height: 32, rx: 8 }),
      s("text", { x: xOf(name), y: 28 }, brief(name)),
    ),
  );
  const events = happenings.map(({ exchange, status, title, key }, row) => {
    const label = title ?? `${lifelineOf(exchange)} ${exchange.verb}s ${exchange.operation}`;
    const transform = `translate(${xOf(lifelineOf(exchange))} ${TOP + row * ROW})`;
    const attributes = pressable(label, onevent && ((element) => onevent(key, element)));
    const glyph = s("path", { d: ICONS[status ?? "planned"], transform: "translate(-8 -8)" });
    return s(
      "g",
      { class: `pin ${status ?? "planned"}`, transform, ...attributes },
      s("title", {}, label),
      s("circle", { r: 9 }),
      glyph,
    );
  });
  const svg = s(
    "svg",
    { class: "diagram", width: names.length * COLUMN, height: height + 8 },
    lifelines,
    arrows,
    events,
  );
  const note = `Events ${first + 1} to ${first + happenings.length} of ${all.length}`;
  return h("div", { class: "sequence" }, all.length > MOST_EVENTS && h("p", { class: "muted" }, note), svg);
}
