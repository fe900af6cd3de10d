// What the scenarios reached of one model.
import { Canvas } from "report/canvas.js";
import { badge, h, heading } from "report/dom.js";
import { nameOf, percent } from "report/results.js";
import { route } from "report/shell.js";

/** For the list at the side. Models of one name are told apart by their files. @param {import("report/results.js").Results} results */
export function modelRows({ models, summary }) {
  const names = [...models.values()].map(nameOf);
  return [...models.values()].map((model, index) => {
    const [name, coverage] = [names[index], summary?.coverage[model.id]];
    const share = coverage && percent([coverage]);
    const label =
      names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} · ${model.file.split(/[\\/]/).at(-1)}`;
    return { label, route: route("model", model.id), note: share === undefined ? "" : `${share}%` };
  });
}

/** @param {Model} model @param {Coverage | undefined} coverage */
export function coverageCanvas(model, coverage) {
  const canvas = new Canvas();
  const marks = Object.values(coverage ?? {}).flatMap((sort) => Object.entries(sort));
  canvas.show(model);
  canvas.paint({ marks: new Map(marks.map(([id, reached]) => [id, reached ? "covered" : "missed"])) });
  const legend = [
    h("span", {}, badge("passed"), "covered"),
    h("span", {}, h("span", { class: "badge missed" }), "not covered"),
  ];
  if (coverage) canvas.element.append(h("div", { class: "legend" }, legend));
  return canvas;
}

/** @param {Model} model @param {Coverage | undefined} coverage @param {HTMLElement[]} tools */
export function modelPage(model, coverage, ...tools) {
  const canvas = coverageCanvas(model, coverage);
  const sorts = Object.entries(coverage ?? {}).filter(([, marks]) => Object.keys(marks).length);
  const tallies = sorts.map(
    ([sort, marks]) => `${Object.values(marks).filter(Boolean).length} of ${Object.keys(marks).length} ${sort}`,
  );
  const names = new Map(model.nodes.map((node) => [node.id, nameOf(node)]));
  for (const flow of model.flows) names.set(flow.id, `${names.get(flow.source)} → ${names.get(flow.target)}`);
  const missed = sorts.flatMap(([, marks]) => Object.keys(marks).filter((id) => !marks[id]));
  const buttons = missed.map((id) =>
    h("button", { type: "button", title: id, onclick: () => canvas.reveal(id) }, names.get(id) ?? id),
  );
  const share = coverage && percent([coverage]);
  return [
    heading(
      nameOf(model),
      [model.file, ...tallies].join(" · "),
      share !== undefined && h("strong", { class: "large" }, `${share}%`),
      tools,
    ),
    canvas.element,
    missed.length > 0 && h("section", { class: "missed-list" }, h("h2", {}, "Not covered"), buttons),
  ];
}
