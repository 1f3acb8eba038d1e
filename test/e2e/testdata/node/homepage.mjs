// Usage: node homepage.mjs ORIGIN KEY SCREENSHOT_DIRECTORY
//
// Reads the homepage in a browser, and follows its instructions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { launch } from "./browser.mjs";

const [origin, key, outputDirectory] = process.argv.slice(2);
const endpoint = `${origin}/mcp`;

const browser = await launch();
after(() => browser.close());
const page = await browser.newPage();
const errors = [];
const requests = [];
page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
page.on("request", (request) => requests.push(request.url()));
await page.goto(origin);

test("the page has no subresources and no policy violations", () => {
  assert.deepEqual(requests, [`${origin}/`]);
  assert.deepEqual(errors, []);
});

test("the endpoint shown serves the tools listed", async (t) => {
  assert.equal(await page.locator("#endpoint").innerText(), endpoint);
  const client = new Client({ name: "homepage test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), {
    requestInit: { headers: { authorization: `Bearer ${key}` } },
  }));
  t.after(() => client.close());
  const served = (await client.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual((await page.locator("#tools code").allInnerTexts()).sort(), served.sort());
});

test("each host has steps, and each snippet contains the endpoint", async () => {
  assert.match(await page.locator("main").innerText(), /not affiliated with NameBeta/);
  assert.deepEqual(await page.locator(".host").allInnerTexts(),
    ["Claude, web and desktop", "ChatGPT", "Claude Code", "VS Code", "Cursor"]);
  const urls = (await page.locator(".host ~ pre, details pre").allTextContents()).map((snippet) => {
    if (snippet.startsWith("claude ")) return snippet.match(/--transport http namebeta (\S+)/)[1];
    const { servers, mcpServers } = JSON.parse(snippet);
    return (servers ?? mcpServers).namebeta.url;
  });
  assert.deepEqual(urls, Array(6).fill(endpoint));
});

test("the page does not overflow at any viewport width with every section open", async () => {
  for (const summary of await page.locator("summary").all()) await summary.click();
  for (const width of [900, 320]) {
    await page.setViewportSize({ width, height: 900 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(outputDirectory, `homepage-${colorScheme}-${width}.png`), fullPage: true });
    }
  }
});
