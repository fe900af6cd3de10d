// New suites and scenarios. Each begins with a first step that runs.
import { route } from "report/shell.js";
import { verbOf } from "studio/actions.js";
import { ask } from "studio/api.js";
import { form } from "studio/dialogs.js";
import { Draft, listOf, mapOf, quoted, textOf } from "studio/draft.js";

/** @typedef {import("studio/workspace.js").Workspace} Workspace */

const askName = async () => (await form("New scenario", [{ label: "Name" }]))?.[0];

/** The server finds the data and the mocks that the start needs. @param {Workspace} workspace @param {Model} model */
export async function newSuite(workspace, model) {
  const name = await askName();
  if (!name) return;
  const { file, text } = await ask("starter", { file: model.file, key: model.key });
  if (workspace.drafts.get(file)?.isChanged) return newScenario(workspace, await workspace.draftOf(file), name);
  const draft = new Draft(file, text, null);
  await draft.rewrite(text);
  const steps = ["scenarios", 0, "steps"];
  await draft.edit(() => [
    draft.setting(["scenarios", 0, "name"], quoted(name)),
    ...listOf(draft.at(steps))
      .slice(1)
      .map(() => /** @type {Edit} */ ({ op: "remove", path: [...steps, 1] })),
  ]);
  workspace.drafts.set(file, draft);
  location.hash = route("suite", file, 0);
}

/** It starts as the suite's first plain scenario does. @param {Workspace} workspace @param {Draft} draft @param {string} [given] its name */
export async function newScenario(workspace, draft, given) {
  const name = given ?? (await askName());
  if (!name) return;
  const scenarios = listOf(draft.at(["scenarios"])).map(mapOf);
  const { mocks, beans, steps } = scenarios.find((it) => !it.examples && !it.skip) ?? {};
  const ids = await ask("models", { file: draft.file, text: draft.text }, (it) => workspace.results.take(it));
  const model = workspace.results.models.get(ids[0]);
  const earlier = mapOf(listOf(steps)[0]);
  const first = Object.fromEntries(
    Object.entries(earlier).filter(([key]) => !["before", "after", "description", "rejected"].includes(key)),
  );
  const fresh = { [model?.kind === "Decision" ? "decide" : "start"]: quoted(model?.key ?? textOf(earlier.start)) };
  const step = draft.at(["setup"])
    ? { expect: { incident: "false" } }
    : verbOf(first) && model?.kind !== "Choreography"
      ? first
      : fresh;
  await draft.edit(() => [
    draft.adding(["scenarios"], {
      name: quoted(name),
      ...(mocks && { mocks }),
      ...(beans && { beans }),
      steps: [step],
    }),
  ]);
  location.hash = route("suite", draft.file, scenarios.length);
}
