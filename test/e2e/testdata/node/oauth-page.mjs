// Usage: node oauth-page.mjs ISSUER KEY SCREENSHOT_DIRECTORY
//
// Checks what only a browser can tell about the consent page.
import assert from "node:assert/strict";
import { join } from "node:path";
import { launch, listen } from "./browser.mjs";

const [issuer, key, directory] = process.argv.slice(2);

// As with real hosts, the callback sends the browser on to yet another origin.
const home = await listen((_, response) => response.end("Signed in."));
const callback = await listen((request, response) => response.writeHead(302, { location: home + request.url }).end());

async function authorizationURL(name, redirect, changes) {
  const response = await fetch(`${issuer}/oauth/register`, {
    method: "POST",
    body: JSON.stringify({ client_name: name, redirect_uris: [redirect] }),
  });
  return `${issuer}/oauth/authorize?${new URLSearchParams({
    client_id: (await response.json()).client_id,
    redirect_uri: redirect,
    response_type: "code",
    code_challenge: "A".repeat(43),
    code_challenge_method: "S256",
    ...changes,
  })}`;
}

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 900, height: 680 } });
  const takeScreenshot = (name) => page.screenshot({ path: join(directory, `${name}.png`), fullPage: true });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const answer = async () => {
    await page.waitForURL(`${home}/**`);
    return new URL(page.url()).searchParams;
  };
  const url = await authorizationURL("Example Desktop", `${callback}/callback`);

  await page.goto(url);
  await takeScreenshot("light");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await takeScreenshot("dark");

  // By keyboard alone: a wrong key, then the right one.
  const type = async (text) => {
    await page.locator("input:focus").waitFor();
    await page.keyboard.insertText(text);
    await page.keyboard.press("Enter");
  };
  await type("wrong");
  assert.match(await page.getByRole("alert").innerText(), /not valid/);
  await takeScreenshot("wrong-key");
  await type(key);
  assert.ok((await answer()).has("code"));

  // Back shows the form, not a resubmission error, and the form still works.
  await page.goBack();
  await type(key);
  assert.ok((await answer()).has("code"));

  // A double click sends the form twice if the first navigation is still pending. The callback
  // holds its first request, so that the second click always comes in time.
  const codes = [];
  const firstRequest = Promise.withResolvers();
  const slowCallback = await listen((request, response) => {
    codes.push(new URL(request.url, home).searchParams.get("code"));
    if (codes.length === 1) firstRequest.resolve();
    else response.writeHead(302, { location: home + request.url }).end();
  });
  await page.goto(await authorizationURL("Example Desktop", `${slowCallback}/callback`));
  await page.getByLabel("Access key").fill(key);
  const { x, y } = await page.getByRole("button", { name: "Connect" }).boundingBox();
  await page.mouse.click(x + 10, y + 10);
  await firstRequest.promise;
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.getByText("Signed in.").waitFor();
  assert.equal(codes.length, 2);
  assert.equal(new Set(codes.map((code) => code.split(".")[0])).size, 1, "the codes have different grant IDs");

  // An editor's scheme is named.
  await page.goto(await authorizationURL("Editor", "vscode://publisher.extension/callback"));
  assert.match(await page.locator("dl").innerText(), /vscode:\/\/publisher\.extension/);
  await takeScreenshot("editor");

  await page.goto(url);
  await page.locator("input:focus").waitFor();
  for (const press of ["Tab", "Tab", "Enter"]) await page.keyboard.press(press);
  assert.equal((await answer()).get("error"), "access_denied");

  // Another site can neither frame the page nor post its form.
  const other = await listen((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(
    `<iframe src="${url}"></iframe><form method="post" action="${url}"><button name="key" value="${key}">Go</button></form>`));
  await page.goto(other);
  assert.equal(await page.frames()[1].getByLabel("Access key").count(), 0);
  await page.getByRole("button").click();
  assert.match(await page.getByRole("alert").innerText(), /another site/);

  // On a small phone, markup stays text and nothing is cut off.
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 320, height: 640 });
  const name = `<img src=x><b>${"W".repeat(40)}`;
  const host = `${"long-name.".repeat(4)}host.example`;
  await page.goto(await authorizationURL(name, `https://${host}/callback`));
  assert.equal(await page.getByRole("heading").innerText(), `Connect ${name}?`);
  assert.ok(await page.getByText(host).isVisible());
  assert.ok(await page.locator("form").evaluate((form) => form.scrollWidth <= form.clientWidth && form.offsetWidth <= innerWidth));
  await takeScreenshot("phone");

  await page.goto(await authorizationURL("Example", "https://host.example/callback", { code_challenge_method: "plain" }));
  assert.match(await page.getByRole("alert").innerText(), /PKCE/);
  await takeScreenshot("problem");
} finally {
  await browser.close();
}
