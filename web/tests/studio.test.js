// The studio, as a person uses it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Project, ROOT, answer, choose, goTo, pin, press, settled, shape } from "./support.js";

const INVOICE = path.join(ROOT, "../shared/corpus/camunda-invoice");
const saved = (page) => page.getByRole("status").getByText("Saved", { exact: true }).waitFor();

for (const { folder, suite, file, task, more, end } of [
  {
    folder: INVOICE,
    suite: "Invoice receipt",
    file: "invoice.test.yaml",
    task: "approveInvoice",
    more: ["prepareBankTransfer"],
    end: "invoiceProcessed",
  },
  {
    folder: path.join(ROOT, "examples/expenses"),
    suite: "Expense claims",
    file: "claim.test.yaml",
    task: "review",
    more: [],
    end: "paid",
  },
]) {
  test(
    `a scenario of ${suite} is written on the diagram, fails, is mended and saved, and passes`,
    { skip: !fs.existsSync(folder) },
    async (t) => {
      const project = new Project(t, folder);
      project.write(
        file,
        project.read(file).replace(/ {2}- name: A small claim[^]*?\n\n/, "  # This one needs a review.\n"),
      );
      const before = project.read(file);
      const page = await project.studio();
      await page.getByRole("listbox").getByText(suite, { exact: true }).first().click();
      await press(page, "New scenario");
      await answer(page, "Made on the diagram");
      await settled(page, "passed", 1);

      await shape(page, task).click();
      await settled(page, "failed", 2);
      await pin(page, task, "failed");
      assert.match(await page.locator(".step .problem").textContent(), /approved/);
      await shape(page, task).click();
      await choose(page, "Add a variable");
      await answer(page, "approved", "true");
      await pin(page, task, "passed");
      for (const id of [...more, end]) {
        await shape(page, id).click();
        await pin(page, id, "passed");
      }
      assert.equal(project.read(file), before);
      await press(page, "Save");
      await saved(page);

      assert.ok(project.read(file).startsWith(before));
      assert.match(
        project.read(file).slice(before.length),
        new RegExp(`- complete: ${task}\n +with: { approved: true }\n[^]*- expect: { ended: ${end} }\n$`),
      );
      const outcome = project.run("test", "--filter", "Made on the diagram", "--format", "json");
      assert.deepEqual([outcome.status, JSON.parse(outcome.stdout).summary.passed], [0, 1]);
    },
  );
}

test("a first suite is recorded by playing the model", async (t) => {
  const project = new Project(t, "examples/expenses");
  project.remove("claim.test.yaml");
  const page = await project.studio();
  await goTo(page, "Expense claim");
  await press(page, "New suite");
  await answer(page, "Played");
  await settled(page, "passed", 1);
  await page.getByRole("textbox", { name: "as", exact: true }).fill("kim");
  await page.keyboard.press("Enter");
  await page.locator(".variables").getByText('"kim"').waitFor();
  await press(page, "complete Review the claim with data");
  await answer(page, "approved: false");
  await settled(page, "passed", 3);
  await page.keyboard.press("Control+s");
  await saved(page);
  assert.match(
    project.read("claim.test.yaml"),
    /- complete: review\n +with: { approved: false }\n +- expect: { ended: declined, vars: {.*claimant: kim/,
  );
  assert.equal(project.run("test").status, 0);
});

test("the keyboard alone opens a scenario, adds steps and actions, reorders, deletes and saves", async (t) => {
  const project = new Project(t, "examples/expenses");
  const head = 'models: [claim.bpmn, approver.dmn]\nmocks: { "*": skip }\nscenarios:\n  - name: One\n    steps:\n';
  const start = "      - { start: claim, with: { amount: 20, category: books } }\n";
  project.write("claim.test.yaml", `${head}${start}      - wait: 1h\n      - user: kim\n`);
  const page = await project.studio();
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  const tabTo = async (selector) => {
    await page.locator(selector).first().waitFor();
    for (
      let tabs = 0;
      !(await page.locator(selector).evaluateAll((all) => all.includes(document.activeElement)));
      tabs++
    ) {
      assert.ok(tabs < 100, `Tab never reaches ${selector}`);
      await keys("Tab");
    }
  };
  await page.locator(".figure.passed").waitFor();
  await tabTo("[role=listbox]");
  await keys("Home", "ArrowDown", "ArrowDown");
  await settled(page, "passed", 3);
  await tabTo(".shape[data-id=pay]");
  await keys("Enter");
  await pin(page, "pay", "passed");
  await keys("Enter");
  await tabTo("[role=menuitem]:text('before it')");
  await keys("Enter", "ArrowDown", "Enter");
  for (const [text, key] of [
    ["amount", "Tab"],
    ["is b", "Tab"],
    ["10, 30", "Enter"],
  ]) {
    await page.keyboard.type(text);
    await keys(key);
  }
  await page.locator(".assertions").getByText("{$gte: 10} and {$lte: 30}").waitFor();
  await tabTo("[data-focus='scenarios/0/steps/3']");
  await keys("Alt+ArrowUp");
  await page.locator("[data-focus='scenarios/0/steps/2']:focus").getByText("kim").waitFor();
  await tabTo("[data-focus='scenarios/0/steps/3']");
  await keys("Delete", "Control+s");
  await saved(page);
  const pause = "      - at: pay\n        before:\n          - expect: { vars: { amount: { $between: [10, 30] } } }\n";
  assert.equal(project.read("claim.test.yaml"), `${head}${start}${pause}      - user: kim\n`);
});

test("an editor's change shows up by itself, and a draft never overwrites it", async (t) => {
  const project = new Project(t, "examples/expenses");
  const page = await project.studio();
  await goTo(page, "A manager approves");
  await settled(page, "passed", 4);
  project.write("claim.test.yaml", project.read("claim.test.yaml").replace("as: ada", "as: tom"));
  await pin(page, "review", "failed");

  await press(page, "Actions of the scenario");
  await choose(page, "Skip");
  await page.getByText("Unsaved changes").waitFor();
  const theirs = `# Theirs\n${project.read("claim.test.yaml")}`;
  project.write("claim.test.yaml", theirs);
  await press(page, "Save");
  await page.getByRole("alert").getByText("has changed on disk").waitFor();
  assert.equal(project.read("claim.test.yaml"), theirs);
  await press(page, "Discard");
  await saved(page);

  await press(page, "Actions of the scenario");
  await choose(page, "Skip");
  await page.getByText("Unsaved changes").waitFor();
  project.remove("claim.test.yaml");
  await page.getByRole("listbox").getByText("claim.test.yaml").waitFor();
  await press(page, "Discard");
  await page.getByText("Unsaved changes").waitFor({ state: "detached" });
});

test("messages and participants are added and arranged on the sequence diagram", async (t) => {
  const project = new Project(t, "examples/hire");
  for (const name of ["runthrough.toml", "hire.test.yaml", "declined.scn"]) project.remove(name);
  const page = await project.studio();
  await goTo(page, "Bike hire");
  await press(page, "New suite");
  await answer(page, "Booked");
  await settled(page, "passed", 1);
  await press(page, "Add a message");
  await answer(page, "Rider", "Shop", "book");
  await settled(page, "passed", 3);
  await press(page, "Add a participant");
  await answer(page, "Bank", "North");
  await page.getByRole("button", { name: "Bank#North" }).locator("rect").click();
  await choose(page, "Move left");
  assert.deepEqual(await page.locator(".sequence .shape").allTextContents(), ["Rider", "Shop", "Bank#North", "Bank"]);
  await press(page, "Add a message");
  await answer(page, "Bank", "Rider", "book");
  await page.locator(".sequence .pin.failed").first().waitFor();
  await press(page, "Undo");
  await settled(page, "passed", 3);
  await press(page, "Save");
  await saved(page);
  assert.match(
    project.read("hire.test.yaml"),
    /- { send: book, from: Rider, to: Shop }\n +- { receive: book, from: Rider, to: Shop }\n$/,
  );
});

test("the text view follows the file, and what is typed there is saved with it", { timeout: 60_000 }, async (t) => {
  const project = new Project(t, "examples/expenses");
  const page = await project.studio();
  await goTo(page, "A manager approves");
  await settled(page, "passed", 4);
  await press(page, "Text");
  await page.locator("textarea").focus();
  const theirs = `# Theirs\n${project.read("claim.test.yaml")}`;
  project.write("claim.test.yaml", theirs);
  await page.waitForFunction(() => document.querySelector("textarea").value.startsWith("# Theirs"));
  await page.keyboard.press("Control+Home");
  await page.keyboard.type("# Mine\n");
  await page.keyboard.press("Control+s");
  while (project.read("claim.test.yaml") === theirs) await page.waitForTimeout(50);
  assert.equal(project.read("claim.test.yaml"), `# Mine\n${theirs}`);
});

test("a call activity gets a child test, a task form data and a user, and a service is skipped", async (t) => {
  const project = new Project(t, "examples/expenses");
  const flow = (from, to) => `<sequenceFlow id="${from}-${to}" sourceRef="${from}" targetRef="${to}"/>`;
  project.write(
    "trip.bpmn",
    `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn" targetNamespace="urn:t">
    <process id="trip" isExecutable="true" c:historyTimeToLive="1"><startEvent id="go"/><userTask id="plan"/><serviceTask id="book" c:class="Unmocked"/>
    <callActivity id="expenses" calledElement="claim"><extensionElements><c:in variables="all"/></extensionElements></callActivity><endEvent id="home"/>
    ${flow("go", "plan")}${flow("plan", "book")}${flow("book", "expenses")}${flow("expenses", "home")}</process></definitions>`,
  );
  project.write(
    "trip.test.yaml",
    "scenarios:\n  - name: A trip\n    steps:\n      - { start: trip, with: { category: books } }\n",
  );
  const page = await project.studio();
  await goTo(page, "A trip");
  await settled(page, "passed", 1);
  const change = async (id, item, ...answers) => {
    await shape(page, id).click();
    await choose(page, item);
    if (answers.length) await answer(page, ...answers);
  };
  await shape(page, "plan").click();
  await settled(page, "failed", 2);
  await change("plan", "Add form data", "amount", "300");
  await change("plan", "Act as a user", "kim");
  await shape(page, "book").click();
  await settled(page, "failed", 3);
  await change("book", "Skip its logic");
  await settled(page, "passed", 3);
  await pin(page, "book", "skipped");
  await change("expenses", "Add a step");
  await settled(page, "passed", 4);
  await change("expenses", "Run a child test", "claim.test.yaml#A reminder goes out after three days");
  await pin(page, "home", "visited");
  await change("expenses", "Open the called model");
  await pin(page, "declined", "passed");
  await press(page, "Save");
  await saved(page);
  assert.match(
    project.read("trip.test.yaml"),
    /- complete: plan\n +form: { amount: 300 }\n +as: kim\n +- at: book\n +skip: true\n +- call: expenses\n +scenario: /,
  );
  assert.equal(project.run("test").status, 0);
});
