// The HTML report, opened from its file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Project, goTo, pin, press, shape } from "./support.js";

const SUITE = `
name: Claims
models: [claim.bpmn, approver.dmn]
mocks: { "*": skip }
scenarios:
  - name: Paid, wrongly
    steps:
      - { start: claim, with: { amount: 300, category: books } }
      - { complete: review, with: { approved: false } }
      - expect: { ended: paid, vars: { amount: { $gt: 100 } } }
      - complete: payByHand
`;

test("a failed scenario shows its pins and assertions, and can be stepped through", async (t) => {
  const project = new Project(t, "examples/expenses");
  project.write("claim.test.yaml", SUITE);
  assert.equal(project.run("test", "--html", "report.html").status, 1);
  const page = await project.report();
  await goTo(page, "Paid, wrongly");
  const pins = { submitted: "passed", review: "passed", verdict: "visited", paid: "failed", payByHand: "skipped" };
  for (const [id, status] of Object.entries(pins)) await pin(page, id, status);
  const rows = await page
    .locator(".assertions tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((it) => it.textContent)));
  assert.deepEqual(rows, [
    ["ended", "paid", "declined"],
    ["amount", "{$gt: 100}", "300"],
  ]);

  await press(page, "To the start");
  assert.equal(await page.locator("[data-mark=visited]").count(), 0);
  const captions = [];
  while (!captions.at(-1)?.includes("Review the claim") && captions.length < 20) {
    await press(page, "Step forwards");
    captions.push(await page.locator("output").textContent());
  }
  assert.match(
    captions.join("\n"),
    /Claim submitted[^]*Choose the approver[^]*Matched rule[^]*Needs a review[^]*Review the claim/,
  );
  assert.equal(await page.locator(".token[data-on=review]").count(), 1);
  assert.match(await page.locator(".variables").textContent(), /approver"managers"/);
  assert.doesNotMatch(await page.locator(".variables").textContent(), /approved/);
  await press(page, "Step backwards");
  assert.equal(await page.locator(".token").getAttribute("data-on"), "needsReview");

  await shape(page, "route").click();
  assert.match(await page.locator(".row[data-mark=visited]").textContent(), /managers/);
  await press(page, "Log");
  await press(page, "Error");
  assert.match(
    (await page.locator(".log p").allTextContents()).join("|"),
    /^expected the instance to have ended at paid[^|]*$/,
  );

  await goTo(page, "Expense claim");
  assert.equal(await shape(page, "pay").getAttribute("data-mark"), "missed");
  assert.equal(await shape(page, "review").getAttribute("data-mark"), "covered");
});

test("names, labels and variables stay text", async (t) => {
  const project = new Project(t, "examples/expenses");
  const markup = "</script><img src=x><b>bold</b>";
  project.write("claim.bpmn", project.read("claim.bpmn").replace("Review the claim", markup.replaceAll("<", "&lt;")));
  project.write("claim.test.yaml", SUITE.replace("Paid, wrongly", markup).replace("books", `"${markup}"`));
  project.run("test", "--html", "report.html");
  for (const page of [await project.report(), await project.studio()]) {
    await goTo(page, markup);
    await page.locator(".variables").getByText(markup).waitFor();
    assert.equal(await shape(page, "review").locator("title").textContent(), `${markup} (review)`);
    assert.equal(await page.locator("img, b").count(), 0);
  }
});

test("a conversation is a sequence diagram whose refused events are red", async (t) => {
  const project = new Project(t, "examples/hire");
  project.remove("runthrough.toml");
  project.write(
    "hire.test.yaml",
    project.read("hire.test.yaml").replace("receive: hold, to: Bank", "receive: book, to: Bank"),
  );
  project.run("test", "hire.test.yaml", "--html", "report.html");
  const page = await project.report();
  await goTo(page, "The bank holds the deposit");
  assert.match(await page.locator(".sequence .pin.failed").first().textContent(), /Bank receives book/);
  assert.match(await page.locator(".sequence .pin.passed").first().textContent(), /Rider sends book/);
});

test("a state machine, which has no coordinates, is laid out", async (t) => {
  const project = new Project(t, "examples/letsflow");
  project.run("test", "--html", "report.html");
  const page = await project.report();
  await page.locator("a.model").click();
  assert.equal(await page.locator("main > .canvas [data-id=initial]").getAttribute("data-mark"), "covered");
});

test("any of ten thousand scenarios can be found, though only those in view are drawn", async (t) => {
  const project = new Project(t, "examples/expenses");
  project.write("amounts.csv", `amount\n${Array.from({ length: 10_000 }, (_, index) => 100 + index).join("\n")}\n`);
  const steps = "steps: [{ start: claim, with: { amount: <amount>, category: books } }]";
  project.write(
    "claim.test.yaml",
    `scenarios:\n  - name: Claim of <amount>\n    examples: amounts.csv\n    ${steps}\n`,
  );
  assert.equal(project.run("test", "--html", "report.html").status, 0);
  const page = await project.report();
  await page.locator(".figure.passed").getByText("10,000").waitFor();
  t.diagnostic(
    `opened in ${Math.round(await page.evaluate(() => performance.now()))} ms; ${project.read("report.html").length} bytes`,
  );
  assert.ok((await page.getByRole("option").count()) < 60);
  await page.getByRole("searchbox").fill("of 9876");
  await goTo(page, "Claim of 9876");
  await page.locator(".variables").getByText("9876").waitFor();
});

test("a simulation's report has its grade, heat maps that agree with its counts, charts and the trend", async (t) => {
  const project = new Project(t, "examples/expenses");
  project.write("short.sim.yaml", project.read("quarter.sim.yaml").replace("duration: 91d", "duration: 21d"));
  const simulate = (...more) =>
    JSON.parse(project.run("simulate", "short.sim.yaml", "--format", "json", ...more).stdout);
  const run = simulate("--html", "first.html");
  project.run("runs", "show", "--html", "again.html");
  assert.equal(project.read("again.html"), project.read("first.html"));
  simulate("--seed", "2", "--html", "report.html");
  assert.equal(project.run("runs", "show", "--html", "short.sim.yaml").status, 2);

  const page = await project.report();
  assert.equal(await page.getByRole("img", { name: "Trend: grade" }).locator("rect").count(), 2);
  await page.goto(page.url().replace("report.html", "first.html"));
  const [{ started, ended }] = run.models;
  assert.equal(await page.locator(".pill[data-on=submitted]").textContent(), String(started));
  assert.equal(await page.locator(".listing > tbody > tr").count(), run.validations.length);
  assert.equal(parseInt(await page.locator(".figure strong").first().textContent()), Math.floor(run.grade));
  const bars = await page.getByRole("img", { name: "Cycle time of claim" }).locator("title").allTextContents();
  assert.equal(
    bars.reduce((sum, title) => sum + Number(title.split(": ")[1]), 0),
    ended,
  );
  assert.equal(
    await page.getByRole("img", { name: "Queues" }).locator("polyline").count(),
    run.pools.filter((it) => it.busy).length,
  );
  await press(page, "Waiting time");
  assert.match(await page.locator(".pill[data-on=review]").textContent(), /^[\d.]+ [hd]$/);
});
