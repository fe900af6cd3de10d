// The list at the side. Only the rows in view exist, so it may have any number.
import { badge, choice, fill, h } from "report/dom.js";

const ROW = 28;

/**
 * A row without a route is a heading.
 * @typedef {{label: string, route?: string, status?: string, hasBadge?: boolean, isChild?: boolean, note?: string}} Row
 */

export class Tree {
  /** @type {Row[]} */
  #all = [];
  /** @type {Row[]} */
  #rows = [];
  #status = "All";
  #window = h("div", { class: "rows" });
  #search = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
    oninput: () => this.show(this.#all),
  });
  #list = h(
    "div",
    { class: "scroll", tabindex: 0, role: "listbox", "aria-label": "Contents", onscroll: () => this.draw() },
    this.#window,
  );

  constructor() {
    const statuses = choice("Status", ["All", "Failed", "Skipped"], (status) => {
      this.#status = status;
      this.show(this.#all);
    });
    this.element = h("nav", {}, h("div", { class: "filters" }, this.#search, statuses), this.#list);
    new ResizeObserver(() => this.draw()).observe(this.#list);
    this.#list.onkeydown = (event) => {
      const rows = this.#rows.filter((row) => row.route);
      const at = rows.findIndex((row) => row.route === location.hash);
      /** @type {Record<string, number>} */
      const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 };
      const route = rows[moves[event.key]]?.route;
      if (event.key in moves) event.preventDefault();
      if (route) location.hash = route;
    };
  }

  /** @param {Row[]} all */
  show(all) {
    const [text, status] = [this.#search.value.trim().toLowerCase(), this.#status.toLowerCase()];
    /** @type {Row | undefined} */
    let parent;
    /** @type {Row | undefined} */
    let listed;
    this.#all = all;
    this.#rows = [];
    for (const row of all) {
      if (!row.isChild) parent = row;
      const isNamed = [row, parent].some((it) => it?.label.toLowerCase().includes(text));
      if (!isNamed || (status !== "all" && row.status !== status)) continue;
      if (parent && parent !== listed) this.#rows.push((listed = parent));
      if (row.isChild) this.#rows.push(row);
    }
    this.draw();
  }

  /** Scrolls to the row of the current page. */
  reveal() {
    const top = this.#rows.findIndex((row) => row.route === location.hash) * ROW;
    const list = this.#list;
    if (top >= 0) list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW - list.clientHeight);
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.#list.scrollTop / ROW) - 5);
    const rows = this.#rows.slice(first, first + this.#list.clientHeight / ROW + 11).map((row, index) => {
      const style = `top: ${(first + index) * ROW}px`;
      if (!row.route) return h("div", { class: "row section", style, role: "presentation" }, row.label);
      const isCurrent = row.route === location.hash;
      const attributes = {
        href: row.route,
        style,
        tabindex: -1,
        role: "option",
        "aria-selected": isCurrent,
        title: row.label,
      };
      return h(
        "a",
        { class: `row ${row.isChild ? "child" : ""}`, id: isCurrent && "current", ...attributes },
        row.hasBadge && badge(row.status),
        h("span", { class: "grow ellipsis" }, row.label),
        h("span", { class: "muted small" }, row.note),
      );
    });
    const hadFocus = this.#window.contains(document.activeElement);
    this.#window.style.height = `${this.#rows.length * ROW}px`;
    this.#list.setAttribute("aria-activedescendant", "current");
    fill(this.#window, rows);
    if (hadFocus) this.#list.focus();
  }
}
