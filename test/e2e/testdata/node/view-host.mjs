// Renders an MCP Apps page as the specification requires: in a sandboxed frame of another origin,
// under the specification's default content security policy.
import assert from "node:assert/strict";
import { build } from "esbuild";
import { listen } from "./browser.mjs";

const policy = "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";
const contentType = "text/html; charset=utf-8";

// Returns a function that opens a new instance of the page. Its test fails if the page,
// the bridge or the browser reports an error, such as a policy violation.
export async function startHost(browser, html) {
  const { outputFiles: [bundle] } = await build({ entryPoints: ["view-bridge.mjs"], bundle: true, minify: true, write: false });
  const viewURL = await listen((_, response) =>
    response.writeHead(200, { "content-type": contentType, "content-security-policy": policy }).end(html));
  const hostURL = await listen((request, response) => request.url === "/bridge.js"
    ? response.writeHead(200, { "content-type": "text/javascript" }).end(bundle.contents)
    : response.writeHead(200, { "content-type": contentType }).end(`<!doctype html>
      <link rel="icon" href="data:,"><script src="/bridge.js"></script>
      <body style="margin: 0"><iframe sandbox="allow-scripts" style="display: block; width: 100%; border: 0"></iframe>`));

  const page = await browser.newPage({ locale: "en-US", timezoneId: "UTC" });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  return async (t, { capabilities = { openLinks: {} }, context = { theme: "light" } } = {}) => {
    t.after(() => assert.deepEqual(errors.splice(0), []));
    await page.setViewportSize({ width: 900, height: 900 });
    await page.goto(hostURL);
    await page.evaluate((args) => mountView(...args), [viewURL, capabilities, context]);
    const frame = page.frames()[1];
    const callBridge = (method, ...args) => page.evaluate(([method, args]) => window.bridge[method](...args), [method, args]);
    // Messages arrive in order, so the response to a ping proves that the page has handled the previous one.
    const sendNotification = async (method, params) => {
      await callBridge(method, params);
      await callBridge("request", { method: "ping" });
    };
    // Waits until the host has resized the frame to its content height.
    const waitForResize = () => frame.waitForFunction(() => innerHeight === Math.ceil(document.body.getBoundingClientRect().height));
    return {
      page, frame, callBridge, sendNotification, waitForResize,
      getText: () => frame.locator("main").innerText(),
      async showResult(result) {
        await sendNotification("sendToolResult", result);
        await waitForResize();
      },
      async resizeViewport(width) {
        await page.setViewportSize({ width, height: 900 });
        await frame.waitForFunction((width) => innerWidth === width, width);
        await waitForResize();
      },
    };
  };
}
