// What the crate `studio` answers.

/** A part of a suite. A scalar is the text that a person would type for it. */
type Data = string | Data[] | DataMap;
interface DataMap {
  [key: string]: Data;
}
type Path = (string | number)[];

interface Edit {
  op: "set" | "insert" | "remove" | "swap";
  path: Path;
  value?: Data;
}

interface Edited {
  text: string;
  tree: Data;
  /** The `line:column` of each step's keys, by its path. */
  places: Record<string, string[]>;
  /** An edit has reached other places too, through an anchor. */
  shared: boolean;
}

interface SuiteEntry {
  file: string;
  name: string;
  editable: boolean;
  errors: Problem[];
  scenarios: { name: string; line: number; runs: number; skipped: boolean }[];
}

interface Survey {
  name: string;
  stamp: string;
  suites: SuiteEntry[];
  errors: Problem[];
  engines: string[];
  /** Some participant is a real service, which a run would call. */
  services: boolean;
}

interface Answers {
  survey: Survey;
  stamp: string;
  open: { text: string; version: string };
  starter: { file: string; text: string };
  edit: Edited;
  models: string[];
  run: null;
  save: string;
}

/** An entry of a menu; without `act`, a heading. */
interface MenuItem {
  label: string;
  act?: () => unknown;
}
