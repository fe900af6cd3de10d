// A scenario's steps in order, each with what it checked and why it failed.
import { badge, h, problem, table } from "report/dom.js";

const MOST_STEPS = 1000;

/** @param {Detail} detail @param {number} index */
export function outcome(detail, index) {
  const assertions = detail.assertions.filter((it) => it.step === index);
  const rows = assertions.map((it) => [[badge(it.passed ? "passed" : "failed"), it.subject], it.expected, it.actual]);
  return [
    detail.steps[index].remark ? h("p", { class: "muted small" }, detail.steps[index].remark) : null,
    rows.length > 0 && table(["Assertion", "Expected", "Actual"], rows, "assertions"),
    ...detail.failures.filter((it) => it.step === index).map((it) => problem(it)),
  ];
}

/** The failures and warnings that belong to no step. @param {Detail} detail */
export const strays = (detail) => [
  ...detail.failures.filter((it) => it.step === null).map((it) => problem(it)),
  ...detail.warnings.map((message) => problem({ message }, "warning")),
];

/** @param {Detail} detail @param {(index: number) => void} choose */
export function stepList(detail, choose) {
  const kept = [...detail.steps.entries()].filter(([index, step]) => index < MOST_STEPS || step.status === "failed");
  const shown = kept.slice(0, 2 * MOST_STEPS);
  const items = shown.map(([index, step]) =>
    h(
      "li",
      { class: "step", "data-step": index, style: `margin-left: ${step.depth * 20}px` },
      h(
        "button",
        { class: "line quiet", type: "button", disabled: step.event === undefined, onclick: () => choose(index) },
        badge(step.status),
        h("span", { class: "grow" }, step.title, step.actor && h("span", { class: "muted" }, ` as ${step.actor}`)),
        h("span", { class: "muted small", title: step.file }, `line ${step.line}`),
      ),
      h("div", { class: "outcome" }, outcome(detail, index)),
    ),
  );
  const rest = detail.steps.length - shown.length;
  return [
    h("ol", { class: "steps" }, items),
    rest > 0 && h("p", { class: "muted" }, `${rest} more steps`),
    ...strays(detail),
  ];
}
