// Usage: node sandbox-pages.mjs SANDBOX_ORIGIN SCREENSHOT_DIRECTORY
//
// Reads the sandbox's homepage, reports and page of runs as a visitor does.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { launch } from "./browser.mjs";

const [origin, directory] = process.argv.slice(2);

const browser = await launch();
after(() => browser.close());
const page = await browser.newPage();
const errors = [];
page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

async function assertNoOverflow(name) {
  for (const width of [900, 320]) {
    await page.setViewportSize({ width, height: 1500 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(directory, `${name}-${colorScheme}-${width}.png`), fullPage: true });
    }
  }
  assert.deepEqual(errors, []);
}

// Pastes a command from the page into a shell.
async function runCommand(locator) {
  await promisify(execFile)("bash", ["-c", await locator.innerText()], { env: { PATH: process.env.PATH } });
}

test("a newcomer pastes the first command, and its report says passed", async () => {
  await page.goto(origin);
  await assertNoOverflow("sandbox");
  await runCommand(page.locator("#example"));
  await page.getByRole("link", { name: "the report on that run" }).click();
  assert.match(await page.locator("#result").innerText(), /^Passed/);
  await assertNoOverflow("report-passed");
});

test("an error's command fails its own report, which links the failure to its request", async () => {
  await page.goto(origin);
  await runCommand(page.locator("#not_acceptable + pre"));
  await page.locator("#not_acceptable").getByRole("link", { name: "Report" }).click();
  assert.match(await page.locator("#result").innerText(), /^Failed/);
  assert.match(await page.locator("#headers").innerText(), /Accept did not name.*MUST: MCP/s);
  await assertNoOverflow("report-failed");
  await page.locator("#headers").getByRole("link", { name: "Request" }).click();
  assert.match(await page.locator(":target").innerText(), /^1\s.*406\snot_acceptable/);
});

test("the page of runs lists both, and the shared report is untouched", async () => {
  await page.getByRole("link", { name: "All runs" }).click();
  assert.deepEqual(await page.locator("td:nth-child(2)").allInnerTexts(), ["failed", "passed"]);
  await assertNoOverflow("runs");
  await page.locator("td a").last().click();
  assert.match(await page.locator("#result").innerText(), /^Passed/);

  await page.goto(origin);
  await page.getByRole("link", { name: "the shared report" }).click();
  assert.match(await page.locator("#result").innerText(), /^Incomplete/);
});
