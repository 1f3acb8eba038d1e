// Usage: node account.mjs ORIGIN ISSUER INVITATION_URL OUTPUT_DIRECTORY
//
// Takes a person with no key from a host's bare URL through the identity provider to a tool call
// and the account page, and another through an invitation. The tests run in order.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, listen } from "./browser.mjs";
import { startLoginProvider } from "./login-provider.mjs";
import { createMemoryProvider, finishAuth, v2 } from "./oauth-sdk.mjs";

const [origin, issuer, invitationURL, outputDirectory] = process.argv.slice(2);
const endpoint = new URL(`${origin}/mcp`);
const call = { name: "check_availability", arguments: { domains: ["kettlory.com"] } };
await startLoginProvider(issuer, `${origin}/login/callback`, {
  ada: { name: "Ada Lovelace", email: "ada@corp.example", email_verified: true, groups: ["engineering"] },
  outsider: { email: "outsider@other.example", email_verified: true },
  unverified: { email: "unverified@corp.example", email_verified: false },
});
const redirectUrl = `${await listen((_, response) => response.end("Signed in."))}/callback`;

const browser = await launch();
after(() => browser.close());
const violations = [];
async function openPage() {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
  context.on("weberror", (error) => violations.push(error.error()));
  return context.newPage();
}

async function captureScreenshots(page, name) {
  for (const width of [320, 900]) {
    await page.setViewportSize({ width, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(outputDirectory, `${name}-${colorScheme}-${width}.png`), fullPage: true });
    }
  }
}

async function submitField(page, label, value) {
  await page.getByLabel(label).fill(value);
  await page.keyboard.press("Enter");
}

function sendRequest(token, method = "tools/call") {
  return fetch(endpoint, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: method === "ping" ? {} : call }),
  });
}

// Three consecutive responses come from the three replicas.
async function waitUntilRejected(token) {
  const deadline = Date.now() + 30_000;
  for (let rejectionCount = 0; rejectionCount < 3; await sleep(100)) {
    assert.ok(Date.now() < deadline, "the token still works");
    rejectionCount = (await sendRequest(token, "ping")).status === 401 ? rejectionCount + 1 : 0;
  }
}

const page = await openPage();
const host = {};
let key;

test("a host with only the URL reaches a tool through the provider", async () => {
  const authProvider = createMemoryProvider(host, { redirectUrl, redirectToAuthorization: (url) => void (host.signInURL = url) });
  const newTransport = () => new v2.StreamableHTTPClientTransport(endpoint, { authProvider });
  const rejected = newTransport();
  await assert.rejects(new v2.Client({ name: "test", version: "1" }).connect(rejected), v2.UnauthorizedError);

  await page.goto(String(host.signInURL));
  assert.equal(await page.locator("h1").innerText(), "Connect TypeScript?");
  await captureScreenshots(page, "consent");
  await page.getByRole("button", { name: "Continue" }).press("Enter");
  await submitField(page, "User", "ada");
  await page.waitForURL(`${redirectUrl}?*`);
  await finishAuth(v2, rejected, new URL(page.url()).searchParams);

  const client = new v2.Client({ name: "test", version: "1" });
  await client.connect(newTransport());
  for (let i = 0; i < 3; i++) assert.match((await client.callTool(call)).content[0].text, /kettlory.com: available/);
  await client.close();
});

test("the account page shows those calls, the group's plan and the operator's links", async () => {
  await page.goto(`${origin}/account`);
  await page.getByRole("button", { name: /^Sign in at/ }).press("Enter");
  assert.equal(await page.locator("#used-today").innerText(), "3");
  assert.equal(await page.locator("#used-30-days").innerText(), "3");
  assert.equal(await page.locator("#plan").innerText(), "staff");
  assert.equal(await page.title(), "Your account · Corp Domains");
  assert.equal(await page.getByRole("link", { name: "Contact" }).getAttribute("href"), "mailto:it@corp.example");
});

test("a key is made by keyboard, copied, and shown only once", async () => {
  await submitField(page, "New key's label", "Work laptop");
  key = await page.locator("#new-key").innerText();
  await captureScreenshots(page, "account");
  await page.getByRole("button", { name: "Copy the new key" }).press("Enter");
  await page.getByRole("button", { name: "Copied the new key" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), key);
  assert.equal((await sendRequest(key)).status, 200);

  await page.reload();
  assert.ok(!(await page.content()).includes(key));
  assert.equal(await page.getByText("Change or revoke").count(), 1);
});

test("disconnecting the host stops its token on every replica, but not the key", async () => {
  await page.getByRole("button", { name: "Disconnect" }).press("Enter");
  await page.getByText("The host is disconnected.").waitFor();
  await waitUntilRejected(host.tokens.access_token);
  assert.equal((await sendRequest(key, "ping")).status, 200);
});

test("an address outside the allowlist, and an unverified one, are refused", async () => {
  for (const [user, expected] of [["outsider", /not among those/], ["unverified", /has not verified/]]) {
    const other = await openPage();
    await other.goto(`${origin}/account`);
    await other.getByRole("button", { name: /^Sign in at/ }).click();
    await submitField(other, "User", user);
    assert.match(await other.getByRole("alert").innerText(), expected);
    await other.close();
  }
});

test("an invitation gives one key on the default plan, whose 429 links to the page", async () => {
  const other = await openPage();
  await other.goto(invitationURL);
  await submitField(other, "Your name", "Grace");
  const invitedKey = await other.locator("#new-key").innerText();
  for (const status of [200, 200]) assert.equal((await sendRequest(invitedKey)).status, status);
  const refusal = await sendRequest(invitedKey);
  assert.equal(refusal.status, 429);
  assert.ok((await refusal.json()).error.message.endsWith(`${origin}/account`));
  assert.equal((await other.goto(invitationURL)).status(), 403);
});

test("no page violates its policy or throws", () => assert.deepEqual(violations, []));
