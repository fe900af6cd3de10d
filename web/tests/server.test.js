// Whom the studio's server answers, and which files it touches.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Project } from "./support.js";

/** The status, and the last line of the answer. */
function post(address, question, headers = {}) {
  return new Promise((resolve) => {
    const answered = async (response) =>
      resolve([response.statusCode, (await text(response)).trim().split("\n").at(-1)]);
    http
      .request(address.replace("/?", "/api?"), { method: "POST", headers, agent: false }, answered)
      .end(JSON.stringify(question));
  });
}

test("it answers only with the token, under its own name, to its own page", async (t) => {
  const address = await new Project(t, "examples/expenses").serve();
  const status = async (...request) => (await post(request[0], { ask: "stamp" }, request[1]))[0];
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  assert.equal(await status(address, { origin: new URL(address).origin }), 200);
  assert.equal(await status(address.slice(0, -1)), 403);
  assert.equal(await status(address.replace(/=.*/, `=${"0".repeat(32)}`)), 403);
  assert.equal(await status(address, { host: `example.test:${new URL(address).port}` }), 403);
  assert.equal(await status(address, { origin: "http://example.test" }), 403);
  assert.equal((await fetch(new URL(address).origin)).status, 403);
});

test("no path, link or suite leads it to a file outside the project", async (t) => {
  const [project, other] = [new Project(t, "examples/expenses"), new Project(t, "examples/expenses")];
  const outside = `../${path.basename(other.folder)}`;
  fs.symlinkSync(other.folder, path.join(project.folder, "link"));
  const address = await project.serve();
  for (const folder of [outside, other.folder, "link"]) {
    for (const ask of ["open", "save", "models"]) {
      assert.match(
        (await post(address, { ask, file: `${folder}/${ask === "save" ? "new" : "claim"}.test.yaml`, text: "" }))[1],
        /outside the project/,
      );
    }
    for (const step of [
      `{include: "${folder}/claim.test.yaml#submit"}`,
      `{start: claim, with: {a: {$file: "${folder}/approvers.csv"}}}`,
    ]) {
      const text = `models: [claim.bpmn]\nscenarios: [{name: a, steps: [${step}]}]`;
      assert.match((await post(address, { ask: "models", file: "a.test.yaml", text }))[1], /outside the project/);
    }
  }
  assert.match((await post(address, { ask: "save", file: "claim.bpmn", text: "" }))[1], /only YAML and JSON suites/);
  assert.ok(!fs.existsSync(path.join(other.folder, "new.test.yaml")));
});

test("a model's script is not read from outside the project either", async (t) => {
  const project = new Project(t);
  const [above, inner] = [project.folder, path.join(project.folder, "inner")];
  fs.mkdirSync(inner);
  project.write("a.groovy", "execution.setVariable('word', 'from' + 'outside')");
  project.write(
    "inner/a.bpmn",
    `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn"
       targetNamespace="urn:tests"><process id="a" isExecutable="true"><startEvent id="s"/>
       <sequenceFlow id="f" sourceRef="s" targetRef="t"/>
       <scriptTask id="t" scriptFormat="groovy" c:resource="deployment://a.groovy"/></process></definitions>`,
  );
  project.write("inner/a.test.yaml", "models: [a.bpmn]\nscenarios: [{name: a, steps: [{start: a}]}]");
  const run = async (folder, file) => {
    const address = (await project.serve(folder)).replace("/?", "/api?");
    const body = JSON.stringify({ ask: "run", file, drafts: {}, traces: true });
    return (await fetch(address, { method: "POST", body })).text();
  };
  assert.match(await run(above, "inner/a.test.yaml"), /fromoutside/);
  assert.doesNotMatch(await run(inner, "a.test.yaml"), /fromoutside|"passed"/);
});

test("a suite is saved in the encoding and with the line ends that it had", async (t) => {
  const project = new Project(t);
  const encoded = (name) => Buffer.from(`\ufeffname: ${name}\r\nskip: true\r\n`, "utf16le");
  project.write("a.test.yaml", encoded("Alt"));
  const address = await project.serve();
  const ask = async (question) => JSON.parse((await post(address, { file: "a.test.yaml", ...question }))[1]).answer;
  const { text, version } = await ask({ ask: "open" });
  const edited = await ask({ ask: "edit", text, edits: [{ op: "set", path: ["name"], value: "Größer" }] });
  await ask({ ask: "save", text: edited.text, version });
  assert.deepEqual(fs.readFileSync(path.join(project.folder, "a.test.yaml")), encoded("Größer"));
  assert.deepEqual(fs.readdirSync(project.folder), ["a.test.yaml"]);
});
