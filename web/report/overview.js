// The first page of a run of suites, and the page of one suite.
import { coverageCanvas } from "report/coverage.js";
import { amount, badge, card, duration, figure, h, heading, problem, table } from "report/dom.js";
import { count, nameOf, percent, statusOf } from "report/results.js";
import { route } from "report/shell.js";

/** @typedef {import("report/results.js").Results} Results */
/** @typedef {(suite: Suite, index: number) => string} RouteOf */

const [MOST_ROWS, MOST_PICTURES] = [200, 6];

/** @param {Scenario[]} scenarios */
const counts = (scenarios) =>
  ["passed", "failed", "skipped"].map((status) => {
    const number = count(scenarios, status);
    return figure(status, amount(number), number ? status : "");
  });

/** @param {Suite[]} suites @param {(scenario: Scenario) => boolean} wanted @param {RouteOf} routeOf */
function scenarioTable(suites, wanted, routeOf) {
  const all = suites.flatMap((suite) =>
    suite.scenarios.flatMap((it, index) => (wanted(it) ? [{ it, suite, index }] : [])),
  );
  const rows = all
    .slice(0, MOST_ROWS)
    .map(({ it, suite, index }) => [
      [badge(it.status), h("a", { href: routeOf(suite, index) }, it.name)],
      h("span", { class: "muted" }, it.note),
      duration(it.seconds * 1000),
    ]);
  const more =
    all.length > rows.length &&
    h("p", { class: "empty" }, `${amount(all.length - rows.length)} more are in the list at the side`);
  return [table(["Scenario", "", "Time"], rows, "listing"), more];
}

/** @param {Results} results */
function coverageCards({ models, summary }) {
  const shares = [...models.values()].flatMap((model) => {
    const coverage = summary?.coverage[model.id];
    const share = coverage && percent([coverage]);
    return share === undefined ? [] : [{ model, coverage, share }];
  });
  return shares.slice(0, MOST_ROWS).map(({ model, coverage, share }, index) => {
    const picture = index < MOST_PICTURES && coverageCanvas(model, coverage).element;
    if (picture) picture.inert = true;
    const meter = h("span", { class: "meter" }, h("span", { style: `width: ${share}%` }));
    const caption = h(
      "div",
      { class: "bar" },
      h("span", { class: "grow ellipsis" }, nameOf(model)),
      meter,
      `${share}%`,
    );
    return h("a", { class: "card model", href: route("model", model.id) }, picture, caption);
  });
}

/** @param {Results} results @param {RouteOf} routeOf */
export function overview(results, routeOf) {
  const [suites, scenarios, summary] = [[...results.suites.values()], results.scenarios, results.summary];
  const problems = [
    ...(summary?.errors ?? []).map((message) => ({ message })),
    ...suites.flatMap((suite) => suite.errors),
  ];
  const failed = count(scenarios, "failed");
  const verdict = count(scenarios, "passed") ? "No scenario failed" : "No scenario ran";
  const title = failed
    ? `${amount(failed)} of ${amount(scenarios.length)} scenarios failed`
    : problems.length
      ? "The run has errors"
      : verdict;
  const shares = /** @type {const} */ (["nodes", "flows", "rules"]).map((sort) => {
    const share = percent(Object.values(summary?.coverage ?? {}), [sort]);
    return share !== undefined && figure(`${sort} covered`, `${share}%`);
  });
  const rows = suites
    .slice(0, MOST_ROWS)
    .map((suite) => [
      [badge(statusOf(suite)), h("a", { href: route("suite", suite.file) }, suite.name)],
      h("span", { class: "muted" }, suite.file),
      `${amount(count(suite.scenarios, "passed"))} of ${amount(suite.scenarios.length)}`,
    ]);
  const cards = coverageCards(results);
  return h(
    "div",
    { class: "page" },
    heading(
      title,
      summary &&
        `${amount(suites.length)} ${suites.length === 1 ? "suite" : "suites"} in ${duration(summary.seconds * 1000)}`,
    ),
    h("div", { class: "figures" }, counts(scenarios), shares),
    problems.map((it) => problem(it)),
    failed > 0 &&
      card(
        "Failures",
        scenarioTable(suites, (it) => it.status === "failed", routeOf),
      ),
    cards.length > 0 && [h("h2", {}, "Coverage"), h("div", { class: "cards" }, cards)],
    rows.length > 0 && card("Suites", table(["Suite", "File", "Passed"], rows, "listing")),
  );
}

/** @param {Suite} suite @param {RouteOf} routeOf @param {HTMLElement[]} tools */
export const suitePage = (suite, routeOf, ...tools) =>
  h(
    "div",
    { class: "page" },
    heading(suite.name, suite.file, tools),
    h("div", { class: "figures" }, counts(suite.scenarios)),
    suite.errors.map((it) => problem(it)),
    suite.warnings.map((it) => problem(it, "warning")),
    suite.scenarios.length > 0 &&
      card(
        "Scenarios",
        scenarioTable([suite], () => true, routeOf),
      ),
  );
