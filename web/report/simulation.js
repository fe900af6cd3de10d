// A simulation's run: its grade and validations, heat maps, charts, and the trend over runs.
import { Canvas } from "report/canvas.js";
import { chart } from "report/charts.js";
import { amount, badge, card, choice, duration, figure, h, heading, problem, table } from "report/dom.js";
import { nameOf } from "report/results.js";

/** @param {unknown} value */
const spelt = (value) =>
  typeof value === "number"
    ? value.toLocaleString("en")
    : typeof value === "string"
      ? value
      : value == null
        ? ""
        : JSON.stringify(value);

/** @param {Simulation} simulation @param {Model} model */
export function heatMap({ activities, flows }, model) {
  const canvas = new Canvas();
  /** @param {string} measure */
  const paint = (measure) => {
    const isVisits = measure === "Visits";
    const own = activities
      .filter((it) => it.model === model.key)
      .map((it) => ({ id: it.id, value: isVisits ? it.visits : it.wait }));
    const taken = isVisits ? flows.filter((it) => it.model === model.key) : [];
    const most = Math.max(1, ...own.map((it) => it.value), ...taken.map((it) => it.taken));
    const heat = new Map(taken.map((it) => [it.id, { share: it.taken / most, text: "" }]));
    for (const { id, value } of own) {
      if (value) heat.set(id, { share: value / most, text: isVisits ? amount(value) : duration(value) });
    }
    canvas.paint({ heat });
  };
  canvas.show(model);
  paint("Visits");
  return { canvas: canvas.element, measures: choice("Measure", ["Visits", "Waiting time"], paint) };
}

/** @param {Simulation["summary"]["validations"]} validations */
function validationTable(validations) {
  const rows = validations.map((it) => [
    [badge(it.status === "passed" ? "passed" : "failed"), it.name],
    [
      h("span", { class: "muted" }, it.message),
      it.rows.length > 0 &&
        h(
          "details",
          {},
          h("summary", {}, "Examples"),
          table(
            it.columns.map(spelt),
            it.rows.map((row) => row.map(spelt)),
          ),
        ),
    ],
    spelt(it.value),
  ]);
  return card("Validations", table(["Validation", "", "Value"], rows, "listing"));
}

/** @param {Simulation} simulation */
function charts({ summary: { trend }, cycle_times: cycleTimes, step, queues, busy }) {
  /** @param {number} index */
  const time = (index) => (index ? duration(index * step) : "0");
  const graded = trend.filter((run) => run.grade !== null);
  /** @param {string} title @param {RunHeading[]} runs @param {"grade" | "instances"} field @param {number} [most] */
  const byRun = (title, runs, field, most) =>
    runs.length > 0 &&
    chart([{ name: title, values: runs.map((run) => run[field] ?? 0) }], {
      title,
      label: (index) => `run ${runs[index].run}`,
      bars: true,
      most,
    });
  return [
    ...cycleTimes.map((it) =>
      chart([it], {
        title: `Cycle time of ${it.name}`,
        label: (index) => duration((index + 1) * it.width),
        bars: true,
      }),
    ),
    queues.length > 0 && chart(queues, { title: "Queues: tasks waiting", label: time }),
    busy.length > 0 && chart(busy, { title: "Load: tasks in hand", label: time }),
    byRun("Trend: grade", graded, "grade", 100),
    byRun("Trend: instances", trend, "instances"),
  ];
}

/** @param {Simulation} simulation @param {Model[]} models */
export function simulationPage(simulation, models) {
  const run = simulation.summary;
  const main = models.find((model) => model.key === run.models[0]?.model);
  const map = main && heatMap(simulation, main);
  const cycles = run.models.map(({ model, started, ended, cycle_time: time }) => [
    model,
    amount(started),
    amount(ended),
    ...[time?.mean, time?.p50, time?.p90, time?.p99].map((it) => (it === undefined ? "" : duration(it))),
  ]);
  const queues = run.queues.map((it) => [
    it.activity,
    it.pool,
    amount(it.taken),
    it.mean_wait === null ? "" : duration(it.mean_wait),
    amount(it.longest),
  ]);
  const pools = run.pools.map((it) => [
    it.pool,
    it.workers ?? "any",
    it.load === null ? "" : `${amount(it.load * 100)}%`,
  ]);
  return h(
    "div",
    { class: "page" },
    heading(run.name, `Run ${run.run} · ${run.status} · seed ${run.seed} · ${run.engine} · ${run.created}`),
    run.fault !== null && problem({ message: run.fault }),
    h(
      "div",
      { class: "figures" },
      figure("grade", run.grade === null ? "none" : `${amount(Math.floor(run.grade * 10) / 10)}%`, run.status),
      figure("simulated", duration(run.duration)),
      ...Object.entries({ instances: run.instances, actions: run.actions, incidents: run.incidents }).map(
        ([name, it]) => figure(name, amount(it)),
      ),
    ),
    run.validations.length > 0 && validationTable(run.validations),
    map &&
      h(
        "section",
        { class: "card heat" },
        h("header", { class: "bar" }, h("h2", { class: "grow" }, nameOf(main)), map.measures),
        map.canvas,
      ),
    h("div", { class: "cards" }, charts(simulation)),
    cycles.length > 0 &&
      card("Cycle times", table(["Model", "Started", "Ended", "Mean", "Median", "90%", "99%"], cycles)),
    queues.length > 0 && card("Queues", table(["Activity", "Pool", "Taken", "Mean wait", "Longest"], queues)),
    pools.length > 0 && card("Pools", table(["Pool", "Workers", "Load"], pools)),
  );
}
