// Headless Chromium, and the user actions that tests share.
import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
}

// Serves on a free loopback port, without keeping the process alive.
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

// Signs in on the consent page by keyboard, and returns the URL it leads to.
export async function signIn(browser, url, key) {
  const page = await browser.newPage();
  await page.goto(String(url));
  await page.getByLabel("Access key").fill(key);
  await page.keyboard.press("Enter");
  await page.waitForURL((next) => next.origin !== new URL(url).origin);
  const landed = new URL(page.url());
  await page.close();
  return landed;
}
