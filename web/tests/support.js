// A throwaway project, the real binary, and a page in real Chromium that must stay free of errors.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const BINARY = process.env.RUNTHROUGH ?? path.join(ROOT, "target/debug/runthrough");

let browser;
after(() => browser?.close());

export class Project {
  /** With a copy of these folders' files. */
  constructor(test, ...folders) {
    this.test = test;
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "runthrough prüfung "));
    test.after(() => fs.rmSync(this.folder, { recursive: true }));
    for (const folder of folders) fs.cpSync(path.resolve(ROOT, folder), this.folder, { recursive: true });
    for (const name of [".", ...fs.readdirSync(this.folder)]) fs.chmodSync(path.join(this.folder, name), 0o755);
  }

  read = (name) => fs.readFileSync(path.join(this.folder, name), "utf8");
  write = (name, text) => fs.writeFileSync(path.join(this.folder, name), text);
  remove = (name) => fs.rmSync(path.join(this.folder, name));
  run = (...words) => spawnSync(BINARY, words, { cwd: this.folder, encoding: "utf8", maxBuffer: 1 << 28 });

  /** Starts the studio, and gives its address. */
  async serve(folder = this.folder) {
    const server = spawn(BINARY, ["studio"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
    this.test.after(() => server.kill());
    return String(await once(server.stdout, "data")).match(/http\S+/)[0];
  }

  async open(address) {
    browser ??= await chromium.launch({
      executablePath:
        process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) => /^(data|file|blob):|^http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
    );
    this.test.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(address);
    return page;
  }

  studio = async () => this.open(await this.serve());
  report = () => this.open(pathToFileURL(path.join(this.folder, "report.html")).href);
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const choose = (page, name) => page.getByRole("menuitem", { name, exact: true }).click();
export const goTo = (page, name) => page.getByRole("listbox").getByText(name, { exact: true }).last().click();
export const pin = (page, id, status) => page.locator(`.pin.${status}[data-on="${id}"]`).waitFor();
export const shape = (page, id) => page.locator(`.shape[data-id="${id}"]`);

/** Waits until the scenario, with so many steps, has run with this result. */
export async function settled(page, status, steps) {
  await page
    .locator(".steps > .step")
    .nth(steps - 1)
    .waitFor();
  await page.locator(`.player[aria-busy=false] h1 .badge.${status}`).waitFor();
}

/** Fills the open form's fields in order, and submits it by keyboard. */
export async function answer(page, ...values) {
  for (const [index, value] of values.entries()) {
    const control = page.locator("dialog.form").locator("input, select").nth(index);
    await ((await control.evaluate((it) => it.tagName)) === "SELECT"
      ? control.selectOption(value)
      : control.fill(value));
  }
  await page.locator("dialog.form input").last().press("Enter");
}
