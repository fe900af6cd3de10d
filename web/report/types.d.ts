// The messages that the crate `html` writes.

type Status = "passed" | "failed" | "skipped";
/** A model's id and an element's. */
type Place = [string, string];

interface ModelNode {
  id: string;
  alias: string | null;
  label: string | null;
  kind: string;
  parent: number | null;
  /** What it waits for, and the name of that. */
  trigger: [string, string | null] | null;
  /** The key of the model that it calls. */
  calls?: string;
}

interface Model {
  id: string;
  key: string;
  label: string | null;
  kind: "Process" | "Decision" | "Case" | "StateMachine" | "Choreography";
  file: string;
  nodes: ModelNode[];
  flows: { id: string; label: string | null; source: string; target: string }[];
  unmocked: { key: string; kind: string }[];
  sheets: { title: string; svg: string }[];
}

interface Problem {
  file?: string;
  line?: number;
  message: string;
  remedy?: string | null;
  details?: [string, string][];
}

interface Exchange {
  verb: "send" | "receive";
  participant: string;
  instance: string | null;
  peer: string | null;
  operation: string;
  type: string | null;
  response: boolean | null;
  fault: string | null;
}

interface Step {
  title: string;
  file: string;
  line: number;
  column: number;
  status: Status;
  depth: number;
  nodes: Place[];
  actor: string | null;
  /** How long the trace was when it began; absent if it never did. */
  event?: number;
  remark?: string;
  starts?: true;
  skips?: true;
  trigger?: [string, string];
  exchange?: Exchange;
}

interface Assertion {
  step: number;
  subject: string;
  expected: string;
  actual: string;
  passed: boolean;
}

/** Kind, time, instance, subject, and what else the kind has. */
type TraceEvent = [string, number, number, string, (string | [number, string] | null)?, number?];

interface Offer {
  verb: string;
  node: Place;
  object?: string;
  actor?: string;
  response?: string | null;
  exchange?: Exchange;
}

interface Ending {
  ended: boolean | Place;
  waiting: Place[];
  offers: Offer[];
  /** Those with plain values, as JSON. */
  variables: Record<string, string>;
}

interface Detail {
  steps: Step[];
  failures: (Problem & { step: number | null })[];
  assertions: Assertion[];
  warnings: string[];
  events: (TraceEvent | null)[];
  snapshots: [number, number, Record<string, string>][];
  ending: Ending | null;
}

interface Scenario {
  name: string;
  status: Status;
  /** Why it failed or was skipped. */
  note: string | null;
  line: number;
  row: number;
  seconds: number;
  detail?: Detail;
  /** Where the report's file holds the detail: a pack, and a line in it. */
  packed?: [number, number];
}

interface Suite {
  file: string;
  name: string;
  models: string[];
  warnings: Problem[];
  errors: Problem[];
  scenarios: Scenario[];
}

type Coverage = Record<"nodes" | "flows" | "rules", Record<string, boolean>>;

interface Summary {
  seconds: number;
  errors: string[];
  coverage: Record<string, Coverage>;
}

interface Findings {
  title: string;
  summary: string;
  findings: { title: string; file: string; line: number; element: string | null; text: string }[];
}

interface Series {
  name: string;
  values: number[];
}

interface RunHeading {
  run: string;
  name: string;
  status: "passed" | "failed" | "unfinished";
  grade: number | null;
  actions: number;
  instances: number;
  duration: number;
  seed: number;
  engine: string;
  created: string;
  fault: string | null;
}

/** Times are milliseconds. */
interface Simulation {
  summary: RunHeading & {
    validations: {
      name: string;
      status: string;
      value: unknown;
      message: string | null;
      columns: unknown[];
      rows: unknown[][];
    }[];
    incidents: number;
    models: {
      model: string;
      started: number;
      ended: number;
      cycle_time: Record<"mean" | "p50" | "p90" | "p99" | "max", number> | null;
    }[];
    queues: { pool: string; activity: string; taken: number; mean_wait: number | null; longest: number }[];
    pools: { pool: string; workers: number | null; load: number | null }[];
    trend: RunHeading[];
  };
  activities: { model: string; id: string; visits: number; wait: number }[];
  flows: { model: string; id: string; taken: number }[];
  /** How many instances of each model took how long, in classes of this width. */
  cycle_times: (Series & { width: number })[];
  /** Means over spans of `step`, for each pool. */
  step: number;
  queues: Series[];
  busy: Series[];
}

type Message =
  | ({ type: "model" } & Model)
  | ({ type: "suite" } & Omit<Suite, "errors" | "scenarios">)
  | ({ type: "scenario" } & Scenario)
  | { type: "unusable"; file: string; errors: Problem[] }
  | { type: "progress"; detail: Detail }
  | ({ type: "summary" } & Summary)
  | ({ type: "findings" } & Findings)
  | ({ type: "simulation" } & Simulation);
