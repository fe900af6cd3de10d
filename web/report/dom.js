// Building elements. Strings only ever become text nodes or attribute values.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes */

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(2)) {
    if (child != null && child !== false) content.append(child instanceof Node ? child : String(child));
  }
  element.replaceChildren(content);
}

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === "style") /** @type {ElementCSSInlineStyle & E} */ (element).style.cssText = String(value);
    else if (value != null && (value !== false || name.startsWith("aria-"))) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export const s = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Paths in a square of 16. @type {Record<string, string>} */
export const ICONS = {
  passed: "M4.5 8.3l2.4 2.4 4.6-5",
  failed: "M5.3 5.3l5.4 5.4m0-5.4l-5.4 5.4",
  skipped: "M5 8h6",
  visited: "M8 8h.01",
  planned: "M8 5v6M5 8h6",
  running: "M8 4.5a3.5 3.5 0 1 1-3.5 3.5",
  first: "M4 3.5v9M12 3.5L7.5 8l4.5 4.5",
  back: "M10 3.5L5.5 8l4.5 4.5",
  forward: "M6 3.5L10.5 8 6 12.5",
  last: "M12 3.5v9M4 3.5L8.5 8 4 12.5",
  up: "M3.5 10L8 5.5l4.5 4.5",
  down: "M3.5 6L8 10.5 12.5 6",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  close: "M4 4l8 8m0-8l-8 8",
  more: "M3 8h.5M7.75 8h.5M12.5 8h.5",
  play: "M5 3l8 5-8 5z",
  theme: "M8 2a6 6 0 1 0 6 6 4.5 4.5 0 0 1-6-6z",
};

/** @param {string} name */
export const icon = (name) =>
  s("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, s("path", { d: ICONS[name] }));

/** @param {string} name @param {string} label @param {(event: MouseEvent) => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  h("button", { class: "quiet square", type: "button", title: label, "aria-label": label, onclick }, icon(name));

/** @param {string | undefined} status */
export const badge = (status) =>
  h(
    "span",
    { class: `badge ${status ?? "unknown"}`, role: "img", "aria-label": status ?? "not run" },
    status && icon(status),
  );

/**
 * A row of buttons of which one is pressed.
 * @param {string} label @param {string[]} names @param {(name: string) => void} choose
 */
export function choice(label, names, choose, chosen = names[0]) {
  const buttons = names.map((name) => {
    const onclick = () => {
      buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(names[index] === name)));
      choose(name);
    };
    return h("button", { type: "button", "aria-pressed": name === chosen, onclick }, name);
  });
  return h("div", { class: "choice", role: "group", "aria-label": label }, buttons);
}

/** @param {string[]} titles @param {Child[][]} rows */
export const table = (titles, rows, style = "") =>
  h(
    "table",
    { class: style },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        titles.map((title) => h("th", {}, title)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((cells) =>
        h(
          "tr",
          {},
          cells.map((cell) => h("td", {}, cell)),
        ),
      ),
    ),
  );

/** @param {Problem} it */
export const problem = (it, level = "error") =>
  h(
    "div",
    { class: `problem ${level}` },
    h("p", {}, it.message),
    it.details?.map(([label, text]) => h("p", { class: "code" }, h("span", { class: "muted" }, `${label}: `), text)),
    it.remedy && h("p", { class: "code" }, it.remedy),
    it.file && h("p", { class: "muted small" }, it.line ? `${it.file}:${it.line}` : it.file),
  );

/** @param {Child} title @param {Child} subtitle @param {Child[]} tools */
export const heading = (title, subtitle, ...tools) =>
  h("header", { class: "heading" }, h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, subtitle)), ...tools);

/** @param {string} label @param {string | number} value */
export const figure = (label, value, status = "") =>
  h("div", { class: `figure ${status}` }, h("span", { class: "muted" }, label), h("strong", {}, value));

/** @param {string} title @param {Child[]} content */
export const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), ...content);

/** @param {number} number */
export const amount = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });

/** @param {number} millis */
export function duration(millis) {
  /** @type {[number, string][]} */
  const units = [
    [864e5, "d"],
    [36e5, "h"],
    [6e4, "min"],
    [1e3, "s"],
  ];
  const [length, unit] = units.find(([length]) => millis >= length) ?? [1, "ms"];
  return `${amount(millis / length)} ${unit}`;
}
