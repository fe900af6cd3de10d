// Findings that are no scenario's results, each at its place on a diagram.
import { Canvas } from "report/canvas.js";
import { badge, h, heading } from "report/dom.js";

/** @param {Findings} page @param {Model[]} models */
export function findingsPage({ title, summary, findings }, models) {
  const canvas = new Canvas();
  /** @param {Findings["findings"][number]} finding */
  const modelOf = ({ file, element }) => {
    const own = models.filter((model) => model.file === file);
    return own.find((model) => [...model.nodes, ...model.flows].some((it) => it.id === element)) ?? own[0];
  };
  const owners = findings.map(modelOf);
  /** @param {number} index */
  const choose = (index) => {
    const chosen = findings[index]?.element ?? "";
    const here = findings.flatMap(({ element }, other) =>
      element && owners[other] === owners[index] ? [element] : [],
    );
    canvas.show(owners[index] ?? models[0]);
    canvas.paint({ pins: new Map(here.map((id) => [id, "failed"])), marks: new Map([[chosen, "incident"]]) });
    canvas.reveal(chosen);
  };
  const items = findings.map((it, index) =>
    h(
      "li",
      { class: "step" },
      h(
        "button",
        { class: "line quiet", type: "button", onclick: () => choose(index) },
        badge("failed"),
        h("span", { class: "grow" }, it.title),
        h("span", { class: "muted small" }, `${it.file}:${it.line}`),
      ),
      it.text && h("pre", { class: "outcome code" }, it.text),
    ),
  );
  choose(0);
  const list = h(
    "div",
    { class: "scroll" },
    items.length ? h("ol", { class: "steps" }, items) : h("p", { class: "empty" }, "Nothing was found"),
  );
  return [
    heading(title, summary),
    h("div", { class: "player" }, h("div", { class: "stage" }, canvas.element), h("section", { class: "panel" }, list)),
  ];
}
