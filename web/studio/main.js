// The studio: its list, its toolbar, and the page that the address names.
import { modelPage, modelRows } from "report/coverage.js";
import { fill, h, heading, icon, problem } from "report/dom.js";
import { overview, suitePage } from "report/overview.js";
import { statusOf } from "report/results.js";
import { currentRoute, route, shell } from "report/shell.js";
import { problemsOf } from "studio/api.js";
import { newScenario, newSuite } from "studio/creating.js";
import { attempt, notify } from "studio/dialogs.js";
import { listOf, mapOf, textOf } from "studio/draft.js";
import { Editor } from "studio/editor.js";
import { textField } from "studio/source.js";
import { Workspace } from "studio/workspace.js";

const POLL_MILLIS = 1000;

const workspace = new Workspace();
const { results, drafts } = workspace;
const { tree, main, tools } = shell("studio", () => attempt(navigate));
/** @type {Editor | undefined} */
let editor;

/** @param {string} label @param {() => unknown} act */
const button = (label, act, style = "") => h("button", { class: style, onclick: () => attempt(act) }, label);

const currentDraft = () => drafts.get(currentRoute()[1]);

/** @param {Suite} suite @param {number} position among the runs, of which an example's scenario has several */
const routeOf = (suite, position) =>
  route("suite", suite.file, suite.scenarios.slice(0, position + 1).filter((run) => run.row === 0).length - 1);

/** @param {string} file @param {SuiteEntry} [entry] @returns {import("report/tree.js").Row[]} */
function suiteRows(file, entry) {
  const [draft, result, runs] = [drafts.get(file), results.suites.get(file), workspace.runsOf(file)];
  const names = draft
    ? listOf(draft.at(["scenarios"])).map((it) => textOf(mapOf(it).name ?? mapOf(it).key))
    : (entry?.scenarios.map((it) => it.name) ?? []);
  const isRunning = workspace.running.has(file);
  const statuses = workspace.statusesOf(file, names.length);
  const hasFailed = statuses.includes("failed") || (!result && entry?.errors.length);
  const status = isRunning ? "running" : hasFailed ? "failed" : result && statusOf(result);
  const children = names.map((label, index) => {
    const own = runs[index] ?? [];
    const status = statuses[index];
    return {
      label,
      route: route("suite", file, index),
      status,
      hasBadge: true,
      isChild: true,
      note: own.length > 1 ? `×${own.length}` : "",
    };
  });
  return [
    {
      label: entry?.name ?? file,
      route: route("suite", file),
      status,
      hasBadge: true,
      note: draft?.isChanged ? "draft" : "",
    },
    ...children,
  ];
}

async function save() {
  // A field that is being typed in reaches the draft when it is left.
  const active = document.activeElement;
  if (active instanceof HTMLInputElement || active instanceof HTMLTextAreaElement) active.blur();
  await currentDraft()?.save();
  document.querySelector(".notice")?.remove();
  drawFrame();
}

async function discard() {
  const draft = currentDraft();
  if (!draft) return;
  // A new suite has no file to go back to, and neither has one that was deleted meanwhile.
  const hasFile = draft.version !== null && workspace.survey.suites.some((suite) => suite.file === draft.file);
  if (hasFile) await draft.reload(true);
  else drafts.delete(draft.file);
  document.querySelector(".notice")?.remove();
  if (!hasFile || !draft.at(editor?.path ?? [])) location.hash = route(...(hasFile ? ["suite", draft.file] : []));
  drawFrame();
}

const draftState = h("span", { class: "muted", role: "status" });
const undoButton = button("Undo", () => currentDraft()?.undo(), "quiet");
const [discardButton, saveButton] = [button("Discard", discard), button("Save", save, "primary")];
const engines = h("select", { "aria-label": "Engine", onchange: switchEngine });
const runAll = h("button", { onclick: () => attempt(() => run()) }, icon("play"), "Run all");
fill(tools, draftState, undoButton, discardButton, saveButton, h("span", { class: "divider" }), engines, runAll);

function switchEngine() {
  workspace.engine = engines.selectedIndex > 0 ? engines.value : undefined;
  workspace.forget();
  attempt(navigate);
  if (workspace.runsByItself) attempt(() => run());
}

/** @param {string} [file] */
async function run(file) {
  await workspace.run(file);
  // An editor that runs by itself has its own result already.
  const isTyping = document.activeElement instanceof HTMLTextAreaElement;
  if (!(editor && workspace.runsByItself) && !isTyping) await navigate();
}

function drawFrame() {
  const { suites, engines: names } = workspace.survey;
  const unsaved = [...drafts.keys()].filter((file) => !suites.some((suite) => suite.file === file));
  tree.show([
    { label: "Overview", route: route() },
    { label: "Suites" },
    ...unsaved.flatMap((file) => suiteRows(file)),
    ...suites.flatMap((entry) => suiteRows(entry.file, entry)),
    { label: "Models" },
    ...modelRows(results),
  ]);
  const draft = currentDraft();
  draftState.textContent = draft?.isStale
    ? "The file has changed on disk"
    : draft?.isChanged
      ? "Unsaved changes"
      : draft
        ? "Saved"
        : "";
  saveButton.disabled = discardButton.disabled = !draft?.isChanged;
  undoButton.disabled = !draft?.canUndo;
  if (engines.length !== names.length + 1)
    fill(
      engines,
      ["embedded", ...names].map((name) => h("option", { selected: name === workspace.engine }, name)),
    );
}

/** @param {import("studio/draft.js").Draft} draft @param {boolean} isShared */
function draftChanged(draft, isShared) {
  if (isShared)
    notify([{ message: "This value has an anchor, so the steps that refer to it have changed too." }], "warning");
  // It may be in view, and must never hold an older text than the draft does.
  textField(draft);
  if (!workspace.runsByItself) workspace.forget(draft.file);
  drawFrame();
  if (draft === editor?.draft) editor.changed();
  if (workspace.runsByItself) attempt(() => run(draft.file));
}

function overviewPage() {
  const { name, suites, errors } = workspace.survey;
  const hint = suites.length
    ? "Choose a scenario, or run all."
    : "There is no suite yet. Choose a model to write the first.";
  const page = results.summary ? overview(results, routeOf) : h("div", { class: "page" }, heading(name, hint));
  page.append(...errors.map((it) => problem(it, "warning")));
  return page;
}

/** @param {string} file @param {SuiteEntry | undefined} entry @param {import("studio/draft.js").Draft | undefined} draft */
function suiteView(file, entry, draft) {
  const suite = results.suites.get(file) ?? {
    file,
    name: entry?.name ?? file,
    models: [],
    warnings: [],
    errors: entry?.errors ?? [],
    scenarios: [],
  };
  const buttons = [
    button("Run the suite", () => run(file)),
    ...(draft ? [button("New scenario", () => newScenario(workspace, draft), "primary")] : []),
  ];
  const page = suitePage(suite, routeOf, ...buttons);
  if (draft) page.append(h("section", { class: "card source" }, textField(draft)));
  return page;
}

/** @param {Model} model */
function modelView(model) {
  const problems = workspace.survey.errors.filter((it) => it.file === model.file).map((it) => problem(it, "warning"));
  const buttons = problems.length ? [] : [button("New suite", () => newSuite(workspace, model), "primary")];
  return [
    ...modelPage(model, results.summary?.coverage[model.id], ...buttons),
    h("div", { class: "problems" }, problems),
  ];
}

async function navigate() {
  const [[kind, name, index], { hash }] = [currentRoute(), location];
  const entry = workspace.survey.suites.find((suite) => suite.file === name);
  const draft = entry?.editable ? await workspace.draftOf(name) : drafts.get(name);
  const model = results.models.get(name);
  if (hash !== location.hash) return;
  if (draft) draft.onchange = draftChanged;
  if (draft?.version === null && workspace.runsByItself && !results.suites.has(name))
    attempt(() => workspace.run(name));
  const isSuite = kind === "suite" && (entry ?? draft);
  const isSame = editor?.file === name && editor?.index === Number(index) && editor.draft === draft;
  if (!isSame) editor = isSuite && index ? new Editor(workspace, name, Number(index), draft) : undefined;
  drawFrame();
  if (editor) {
    if (!isSame) fill(main, editor.element);
    await editor.open();
  } else if (isSuite) fill(main, suiteView(name, entry, draft));
  else if (model) fill(main, modelView(model));
  else fill(main, overviewPage());
}

/** What an editor saves shows up by itself. */
async function follow(wasAnswered = true) {
  try {
    if ((!document.hidden || !workspace.survey.stamp) && (await workspace.refresh())) {
      await navigate();
      if (workspace.runsByItself && workspace.survey.suites.length) await run();
    }
    setTimeout(follow, POLL_MILLIS);
  } catch (error) {
    if (wasAnswered) notify(problemsOf(error));
    setTimeout(() => follow(false), POLL_MILLIS);
  }
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
  /** @type {Record<string, false | (() => unknown)>} */
  const shortcuts = { s: save, Enter: () => editor?.run() ?? run(), z: !isTyping && (() => currentDraft()?.undo()) };
  const act = (event.ctrlKey || event.metaKey) && shortcuts[event.key];
  if (!act) return;
  event.preventDefault();
  attempt(act);
});
addEventListener(
  "beforeunload",
  (event) => [...drafts.values()].some((draft) => draft.isChanged) && event.preventDefault(),
);
workspace.onchange = drawFrame;
follow();
