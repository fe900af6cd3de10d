// A model's sheets, to pan and zoom, with marks and pins on their elements.
import { ICONS, fill, h, iconButton, s } from "report/dom.js";

/**
 * All by the ids of elements.
 * @typedef {object} Paint
 * @property {Map<string, string>} [marks] the state that the style sheet colours
 * @property {Map<string, string>} [pins] a key of PINS
 * @property {Map<string, number>} [tokens]
 * @property {Map<string, {share: number, text: string}>} [heat]
 * @property {Set<string>} [pickable]
 */

/** @type {Record<string, string>} */
export const PINS = {
  passed: "passed",
  failed: "failed",
  skipped: "skipped",
  visited: "not in test",
  planned: "in test",
  running: "running",
};

/** The crate `diagram` has escaped all text in it. @param {string} svg */
function parse(svg) {
  const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  return /** @type {SVGSVGElement} */ (/** @type {Element} */ (document.importNode(root, true)));
}

/** @param {SVGElement} element */
const boxOf = (element) => (element.dataset.box ?? "").split(" ").map(Number);

export class Canvas {
  /** @type {(id: string, element: SVGElement) => void} */
  onpick = () => {};
  /** @type {Model | undefined} */
  model;
  /** @type {{svg: SVGSVGElement, whole: number[], overlay: SVGGElement, elements: SVGElement[]}[]} */
  #sheets = [];
  #index = 0;
  #view = { x: 0, y: 0, scale: 1 };
  #isFitted = true;
  #port = h("div", { class: "port", tabindex: 0, role: "group", "aria-label": "Diagram" });
  /** @type {HTMLSelectElement} */
  #picker = h("select", { "aria-label": "Sheet", onchange: () => this.turnTo(this.#picker.selectedIndex) });

  constructor() {
    const tools = [
      iconButton("minus", "Zoom out", () => this.#zoom(0.8)),
      iconButton("plus", "Zoom in", () => this.#zoom(1.25)),
      iconButton("fit", "Fit", () => this.#fit()),
    ];
    this.element = h("div", { class: "canvas" }, this.#port, h("div", { class: "tools" }, this.#picker, tools));
    this.#picker.hidden = true;
    new ResizeObserver(() => (this.#isFitted ? this.#fit() : this.#look())).observe(this.#port);
    this.#listen();
  }

  #listen() {
    const port = this.#port;
    let dragged = 0;
    /** @param {Event} event */
    const pick = (event) => {
      const element = event.target instanceof Element && event.target.closest("[role=button]");
      if (element instanceof SVGElement) this.onpick(element.dataset.id ?? "", element);
    };
    port.onpointerdown = () => (dragged = 0);
    port.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      if (dragged > 4) this.#pan(-event.movementX, -event.movementY);
    };
    port.onclick = (event) => void (dragged <= 4 && pick(event));
    port.onwheel = (event) => {
      // On a page that scrolls, the wheel is the page's.
      if (!event.ctrlKey && !event.metaKey && port.closest(".page")) return;
      event.preventDefault();
      const { left, top } = port.getBoundingClientRect();
      const factor = Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 200);
      if (event.ctrlKey || event.metaKey) this.#zoom(factor, event.clientX - left, event.clientY - top);
      else this.#pan(event.deltaX, event.deltaY);
    };
    port.addEventListener("focusin", ({ target }) => {
      if (target instanceof SVGElement && target.matches(":focus-visible")) this.reveal(target.dataset.id ?? "");
    });
    port.onkeydown = (event) => {
      /** @type {Record<string, () => void>} */
      const keys = {
        Enter: () => pick(event),
        " ": () => pick(event),
        "+": () => this.#zoom(1.25),
        "-": () => this.#zoom(0.8),
        0: () => this.#fit(),
        ArrowLeft: () => this.#pan(-60, 0),
        ArrowRight: () => this.#pan(60, 0),
        ArrowUp: () => this.#pan(0, -60),
        ArrowDown: () => this.#pan(0, 60),
      };
      if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    };
  }

  /** @param {Model | undefined} model */
  show(model) {
    const old = this.model;
    this.model = model;
    const isSame = old?.id === model?.id && model?.sheets.every((sheet, at) => sheet.svg === old?.sheets[at]?.svg);
    if (isSame) return;
    this.#sheets = (model?.sheets ?? []).map((sheet) => {
      const svg = parse(sheet.svg);
      const whole = (svg.getAttribute("viewBox") ?? "").split(" ").map(Number);
      const elements = /** @type {SVGElement[]} */ ([...svg.querySelectorAll("[data-id]")]);
      return { svg, whole, elements, overlay: svg.appendChild(s("g", { class: "overlay" })) };
    });
    fill(
      this.#picker,
      model?.sheets.map((sheet) => h("option", {}, sheet.title)),
    );
    this.#picker.hidden = this.#sheets.length < 2;
    this.turnTo(0);
  }

  /** @param {number} index */
  turnTo(index) {
    this.#picker.selectedIndex = this.#index = index;
    fill(this.#port, this.#sheets[index]?.svg);
    this.#fit();
  }

  /** @param {Paint} paint */
  paint({ marks, pins, tokens, heat, pickable }) {
    for (const { elements, overlay } of this.#sheets) {
      const extras = [];
      for (const element of elements) {
        const id = element.dataset.id ?? "";
        const [x, y, width, height] = boxOf(element);
        const [pin, count, warmth] = [pins?.get(id), tokens?.get(id), heat?.get(id)];
        element.dataset.mark = warmth ? "heat" : (marks?.get(id) ?? "");
        element.style.setProperty("--heat", String(warmth?.share ?? 0));
        const role = { role: "button", tabindex: "0", "aria-label": element.firstChild?.textContent ?? id };
        for (const [name, value] of Object.entries(role)) {
          if (pickable?.has(id)) element.setAttribute(name, value);
          else element.removeAttribute(name);
        }
        // A circle's or a diamond's corner is empty, so its pin moves in.
        const inset = width === height && width <= 60 ? width * 0.12 : 2;
        /** @param {number} left @param {number} top */
        const at = (left, top) => `translate(${left} ${top})`;
        if (pin) {
          const glyph = s("path", { d: ICONS[pin], transform: at(-8, -8) });
          const place = { class: `pin ${pin}`, "data-on": id, transform: at(x + width - inset, y + inset) };
          extras.push(s("g", place, s("g", {}, s("circle", { r: 9 }), glyph)));
        }
        if (count) {
          const place = { class: "token", "data-on": id, transform: at(x + inset, y + height - inset) };
          extras.push(s("g", place, s("g", {}, s("circle", { r: 9 }), s("text", { y: 4 }, count))));
        }
        if (warmth?.text) {
          const half = warmth.text.length * 3.3 + 6;
          const pill = s("rect", { x: -half, y: -9, width: 2 * half, height: 18, rx: 9 });
          const place = {
            class: "pill",
            "data-on": id,
            transform: inset > 2 ? at(x + width + half / 2, y + 4) : at(x + width / 2, y - 6),
          };
          extras.push(s("g", place, s("g", {}, pill, s("text", { y: 4 }, warmth.text))));
        }
      }
      fill(overlay, extras);
    }
  }

  /** Brings an element into view, on another sheet if need be. @param {string} id */
  reveal(id) {
    const find = (index = this.#index) => this.#sheets[index]?.elements.find((element) => element.dataset.id === id);
    const index = find() ? this.#index : this.#sheets.findIndex((_, index) => find(index));
    const element = find(index);
    if (!element) return;
    if (index !== this.#index) this.turnTo(index);
    const [x, y, width, height] = boxOf(element);
    const { scale, ...corner } = this.#view;
    const [left, top] = [(x + width / 2 - corner.x) * scale, (y + height / 2 - corner.y) * scale];
    const { clientWidth, clientHeight } = this.#port;
    if (clientWidth && (left < 0 || top < 0 || left > clientWidth || top > clientHeight)) {
      this.#pan(left - clientWidth / 2, top - clientHeight / 2);
    }
  }

  #fit() {
    const [x, y, width, height] = this.#sheets[this.#index]?.whole ?? [0, 0, 1, 1];
    const { clientWidth, clientHeight } = this.#port;
    // A long table is read from its top, not shrunk.
    const isTable = this.model?.kind === "Decision" && this.#index === 0;
    const scale = Math.min(1.15, clientWidth / width, Math.max(clientHeight / height, isTable ? 0.9 : 0)) || 1;
    const top = y + Math.min(0, height - clientHeight / scale) / 2;
    this.#view = { x: x + (width - clientWidth / scale) / 2, y: top, scale };
    this.#look();
    this.#isFitted = true;
  }

  /** @param {number} across @param {number} down */
  #pan(across, down) {
    this.#view.x += across / this.#view.scale;
    this.#view.y += down / this.#view.scale;
    this.#look();
  }

  /** @param {number} factor */
  #zoom(factor, left = this.#port.clientWidth / 2, top = this.#port.clientHeight / 2) {
    this.#pan(left, top);
    this.#view.scale = Math.max(0.02, Math.min(4, this.#view.scale * factor));
    this.#pan(-left, -top);
  }

  #look() {
    const { x, y, scale } = this.#view;
    const box = [x, y, this.#port.clientWidth / scale, this.#port.clientHeight / scale];
    this.#sheets[this.#index]?.svg.setAttribute("viewBox", box.join(" "));
    // Pins stay readable on a diagram that has been shrunk.
    this.element.style.setProperty("--pin", String(Math.max(1, Math.min(2, 0.85 / scale))));
    this.#isFitted = false;
  }
}
