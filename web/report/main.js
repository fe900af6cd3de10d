// The report: unpacks the messages in its own file, and shows the page that the address names.
import { modelPage, modelRows } from "report/coverage.js";
import { badge, duration, fill, h, heading } from "report/dom.js";
import { findingsPage } from "report/findings.js";
import { overview, suitePage } from "report/overview.js";
import { Player } from "report/player.js";
import { Results, nameOf, statusOf } from "report/results.js";
import { currentRoute, route, shell } from "report/shell.js";
import { heatMap, simulationPage } from "report/simulation.js";
import { stepList } from "report/steps.js";

/** @param {string} id @returns {Promise<string[]>} lines of JSON */
async function unpack(id) {
  const packed = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
  const text = await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw")),
  ).text();
  return text.split("\n").slice(0, -1);
}

const results = new Results();
for (const line of await unpack("messages")) results.take(JSON.parse(line));
const { tree, main } = shell("report", navigate);
const models = [...results.models.values()];

/** @param {Suite} suite @param {number} index */
const routeOf = (suite, index) => route("suite", suite.file, index);

/** @param {Suite} suite @param {Scenario} scenario */
async function scenarioPage(suite, { name, status, note, line, seconds, packed }) {
  const title = heading([badge(status), name], `${suite.name} · ${suite.file}:${line} · ${duration(seconds * 1000)}`);
  if (!packed)
    return [
      title,
      h("p", { class: "empty" }, status === "skipped" ? `Skipped${note ? `: ${note}` : ""}` : "Nothing ran"),
    ];
  /** @type {Detail} */
  const detail = JSON.parse((await unpack(`details-${packed[0]}`))[packed[1]]);
  const player = new Player(results.models);
  /** @param {number} index */
  const choose = (index) => player.seekStep(index);
  fill(
    player.panel,
    h("header", { class: "bar" }, h("h2", {}, "Steps")),
    h("div", { class: "scroll" }, stepList(detail, choose)),
  );
  player.load(detail, detail.events.length ? [] : suite.models);
  player.showMessages(choose);
  return [title, player.element];
}

async function page() {
  const [kind, name, index] = currentRoute();
  const [suite, model, { simulation }] = [results.suites.get(name), results.models.get(name), results];
  const [scenario, findings] = [suite?.scenarios[Number(index)], results.findings[Number(name)]];
  if (kind === "suite" && suite) return scenario ? scenarioPage(suite, scenario) : suitePage(suite, routeOf);
  if (kind === "findings" && findings) return findingsPage(findings, models);
  if (kind === "model" && model && simulation) {
    const { canvas, measures } = heatMap(simulation, model);
    return [heading(nameOf(model), model.file, measures), canvas];
  }
  if (kind === "model" && model) return modelPage(model, results.summary?.coverage[model.id]);
  return simulation ? simulationPage(simulation, models) : overview(results, routeOf);
}

async function navigate() {
  const { hash } = location;
  const content = await page();
  if (hash !== location.hash) return;
  fill(main, content);
  main.querySelector(".step .problem")?.closest(".step")?.scrollIntoView({ block: "nearest" });
}

tree.show([
  { label: "Overview", route: route() },
  ...results.findings.map((it, index) => ({
    label: it.title,
    route: route("findings", index),
    note: String(it.findings.length),
  })),
  ...(results.suites.size ? [{ label: "Suites" }] : []),
  ...[...results.suites.values()].flatMap((suite) => [
    {
      label: suite.name,
      route: route("suite", suite.file),
      status: statusOf(suite),
      hasBadge: true,
      note: String(suite.scenarios.length),
    },
    ...suite.scenarios.map(({ name, status }, index) => ({
      label: name,
      route: routeOf(suite, index),
      status,
      hasBadge: true,
      isChild: true,
    })),
  ]),
  ...(models.length ? [{ label: "Models" }] : []),
  ...modelRows(results),
]);
if (!location.hash) location.replace(results.findings.length ? route("findings", 0) : route());
else navigate();
tree.reveal();
