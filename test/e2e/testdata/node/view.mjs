// Usage: node view.mjs SANDBOX_MCP_URL SCREENSHOT_DIRECTORY
//
// Reads the view from a sandbox, and sends it that sandbox's results.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { getToolUiResourceUri, RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps/app-bridge";
import { launch } from "./browser.mjs";
import { startHost } from "./view-host.mjs";

const [endpoint, outputDirectory] = process.argv.slice(2);

const client = new Client({ name: "view test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), {
  requestInit: { headers: { authorization: "Bearer sandbox-ok" } },
}));
const callTool = (name, args) => client.callTool({ name, arguments: args });

const toolsWithView = (await client.listTools()).tools.filter(getToolUiResourceUri);
const { contents: [resource] } = await client.readResource({ uri: getToolUiResourceUri(toolsWithView[0]) });

// This waits for the price lists, which check_availability never does.
const prices = await callTool("compare_prices", { domain: "kettlory.com" });
const premium = await callTool("compare_prices", { domain: "premium-kettle.com", currency: "JPY", years: 10 });
const tlds = await callTool("list_tld_prices", { tlds: ["@popular", "eu", "bank", "中国", "google"], sort: "renew" });
const search = await callTool("search_domains", { name: "kettlory", tlds: ["com", "io", "ai", "dev", "google"], max_price: 20 });
const names = await callTool("check_availability", {
  domains: ["kettlory.com", "https://www.kettlory.ai/shop", "bücherkessel.de", "kettlory.eu", "taken-kettle.com",
    "held-kettle.com", "reserved-kettle.com", "qz.com", "garbled-kettle.net", "kettle.nosuchtld"],
});

const wideSearch = await callTool("search_domains", {
  names: Array.from({ length: 100 }, (_, i) => `${i % 10 ? "taken-" : ""}kettlory${i}`), tlds: ["@tech"], limit: 20,
});
// The sandbox has no name that is for sale or lapsing.
const dropWindow = { earliest: "2027-02-10T00:00:00Z", latest: "2027-02-14T00:00:00Z" };
const afternicListing = { status: "for_sale", marketplace: "Afternic", url: "https://www.afternic.com/domain/taken-sale.com", price: 2500, currency: "USD" };
const portfolio = modifyResult(await callTool("check_availability", {
  domains: ["taken-sale.com", "taken-broker.com", "taken-drop.com", "taken-parked.com", "taken-lapsed.com"], details: true,
}), ({ results }) => {
  results[0].aftermarket = afternicListing;
  results[1].aftermarket = { status: "for_sale", marketplace: "broker.example", price: 0.0001, currency: "BTC" };
  results[2].phase = "redemption";
  Object.assign(results[2].registration, { expires: "2026-12-01T00:00:00Z", expired: true, drop_window: dropWindow });
  results[3].aftermarket = { status: "parked" };
  results[4].aftermarket = { status: "expired" };
});
const whois = modifyResult(await callTool("lookup_whois", { domain: "taken-drop.com" }), (data) =>
  Object.assign(data, { phase: "redemption", expires: "2026-12-01T00:00:00Z", expired: true, drop_window: dropWindow }));

const browser = await launch();
after(() => Promise.all([browser.close(), client.close()]));
const openView = await startHost(browser, resource.text);

// Returns a copy of result with change applied to its structuredContent.
function modifyResult(result, change) {
  const copy = structuredClone(result);
  change(copy.structuredContent);
  return copy;
}

// The sandbox has four registrars, and the default sources have 17.
const manyOffers = modifyResult(await callTool("compare_prices", { domain: "bücherkessel.de" }), (data) => {
  data.offers = Array.from({ length: 17 }, (_, i) => ({
    ...data.offers[i % data.offers.length], registrar: `Fictional Registrar ${i + 1}`, second_hand: i > 3, attribution: "Survey, CC BY 4.0",
  })).toSorted((a, b) => a.total - b.total);
});

const formatDollars = (amount) => `$${amount.toFixed(2)}`;
const assertIncludes = (text, part) => assert.ok(text.includes(part), `${JSON.stringify(part)} is not in:\n${text}`);
const findCard = (view, name) => view.frame.locator(".card", { has: view.frame.getByRole("heading", { name }) });
const listRegistrars = (view) => view.frame.locator(".registrar").allInnerTexts();
const getBackgroundColor = (view) => view.frame.evaluate(() => getComputedStyle(document.body).backgroundColor);

test("five tools share the view", () => {
  assert.deepEqual(toolsWithView.map((tool) => tool.name).sort(), ["check_availability", "compare_prices", "list_tld_prices", "lookup_whois", "search_domains"]);
  assert.equal(new Set(toolsWithView.map(getToolUiResourceUri)).size, 1);
  assert.equal(resource.mimeType, RESOURCE_MIME_TYPE);
});

test("each name has a status label", async (t) => {
  const view = await openView(t);
  await view.showResult(names);
  assert.deepEqual(await view.frame.locator(".card .badge").allTextContents(), [
    ...Array(4).fill("✓Available"), "✕Taken", "✕Taken", "⊘Reserved", "?Unconfirmed", "!Lookup failed", "–Invalid",
  ]);
  const { price } = names.structuredContent.results[0];
  for (const [name, part] of [
    ["kettlory.com", `${formatDollars(price.register)} first year, renews at ${formatDollars(price.renew)}`],
    ["kettlory.com", `List price at ${price.registrar}`],
    ["kettlory.ai", "2 years minimum"],
    ["kettlory.ai", "https://www.kettlory.ai/shop"],
    ["bücherkessel.de", names.structuredContent.results[2].domain],
    ["kettlory.eu", `Restricted: ${names.structuredContent.results[3].restriction}`],
    ["held-kettle.com", "On hold"],
    ["reserved-kettle.com", "The registry withholds this name."],
    ["kettle.nosuchtld", "No such top-level domain."],
  ]) assertIncludes(await findCard(view, name).innerText(), part);
  assert.doesNotMatch(await findCard(view, "garbled-kettle.net").innerText(), /available|\$/i);
  assert.match(await view.getText(), /1 lookup failed\..*garbled-kettle\.net/);
  assert.match(await view.getText(), /^Simulated\./);
});

test("a real result may be stale or unpriced, and is not labelled simulated", async (t) => {
  const view = await openView(t);
  await view.showResult(modifyResult(names, (data) => {
    delete data.simulated;
    delete data.results[0].price;
    Object.assign(data.results[4], { stale: true, checked_at: "2026-03-04T05:06:00Z" });
    data.results[5].checked_at = "2026-03-05T05:06:00Z";
  }));
  assertIncludes(await findCard(view, "kettlory.com").innerText(), "No price known.");
  assertIncludes(await findCard(view, "taken-kettle.com").innerText(), "Stale: as of Mar 4, 2026");
  assertIncludes(await findCard(view, "held-kettle.com").innerText(), "As of Mar 5, 2026");
  assert.doesNotMatch(await view.getText(), /Simulated/);
});

test("a search lists its omissions", async (t) => {
  const view = await openView(t);
  const { results } = search.structuredContent;
  await view.showResult(search);
  assert.deepEqual(await view.frame.locator(".card h2").allInnerTexts(), results.map((row) => row.domain));
  assertIncludes(await view.getText(), "Skipped google. The public can't register under this suffix.");

  await view.showResult(modifyResult(search, (data) => Object.assign(data, { failed: ["a.io", "b.io"], unpriced: ["c.io"] })));
  assert.match(await view.getText(), /2 lookups failed\..*a\.io, b\.io[^]*no price is known: c\.io/);

  await view.showResult(await callTool("search_domains", { name: "kettlory", tlds: ["com"], max_price: 0.5 }));
  assert.match(await view.getText(), /No names to show[^]*\d+ names? omitted for costing more/);
});

test("a large search counts every candidate", async (t) => {
  const view = await openView(t);
  await view.showResult(wideSearch);
  assertIncludes(await view.getText(), "Showing 20 of 1,000 candidates screened");
  assert.deepEqual(await view.frame.locator(".outcomes li").allInnerTexts(), ["20 available", "80 not in DNS, but not confirmed", "900 taken or reserved"]);
  assertIncludes(await view.getText(), "600 more candidates did not fit");
});

test("a taken name shows its listing and its drop window", async (t) => {
  const view = await openView(t);
  await view.showResult(portfolio);
  assert.match(await findCard(view, "taken-sale.com").innerText(), /For sale at Afternic, asking 2,500\sUSD[^]*Lowest renewal\s\$\d/);
  assert.match(await findCard(view, "taken-broker.com").innerText(), /For sale at broker\.example, asking 0\.0001\sBTC/);
  await view.frame.getByRole("link").click(); // fails if the seller's host is a link too
  await view.page.waitForFunction(() => links.length > 0);
  assert.deepEqual(await view.page.evaluate(() => links), [afternicListing.url]);

  for (const result of [portfolio, whois]) {
    await view.showResult(result);
    assert.match(await findCard(view, "taken-drop.com").innerText(), /May drop Feb 10\s–\s14, 2027\sAn estimate[^]*Expired\sDec 1, 2026/);
  }
  assertIncludes(await view.getText(), whois.structuredContent.name_servers[0]);
});

test("table badges match the tool's text", async (t) => {
  const view = await openView(t);
  await view.showResult(prices);
  const listRegistrarsWithBadge = (mark) => view.frame.locator("tbody tr", { hasText: mark }).locator(".registrar").allInnerTexts();
  const toolText = prices.content[0].text;
  assert.deepEqual(await listRegistrarsWithBadge("Cheapest first year"), [toolText.match(/Cheapest first year: (.+?),/)[1]]);
  assert.deepEqual(await listRegistrarsWithBadge("Cheapest to keep"), [toolText.match(/Cheapest to keep: (.+?),/)[1]]);
  const warned = (await listRegistrars(view)).filter((name) => new RegExp(`^${name} .*steep renewal`, "m").test(toolText));
  assert.deepEqual(await listRegistrarsWithBadge(/Renews at [\d.]+×/), warned);
});

test("cells and bar widths match the prices", async (t) => {
  const view = await openView(t);
  await view.showResult(prices);
  const { offers } = prices.structuredContent;
  const getWidth = async (bar) => (await bar.boundingBox()).width;
  const perDollar = await getWidth(view.frame.locator("tbody .later").last()) / offers.at(-1).total;
  for (const [i, { register, renew, transfer, total }] of offers.entries()) {
    const row = view.frame.locator("tbody tr").nth(i);
    assert.deepEqual(await row.getByRole("cell").allInnerTexts(),
      [register, renew, transfer, total].map((amount) => amount?.toFixed(2) ?? "unknown"));
    assert.ok(Math.abs(await getWidth(row.locator(".first")) / perDollar - register) < 0.5, "the first year's bar");
    assert.ok(Math.abs(await getWidth(row.locator(".later")) / perDollar - total) < 0.5, "the total's bar");
  }
});

test("the table sorts by mouse and keyboard", async (t) => {
  const view = await openView(t);
  await view.showResult(prices);
  const { offers } = prices.structuredContent;
  const assertOrder = async (heading, direction, expected) => {
    const sorted = view.frame.locator("th[aria-sort]");
    assert.deepEqual([await sorted.innerText(), await sorted.getAttribute("aria-sort")], [heading, direction]);
    assert.deepEqual(await listRegistrars(view), expected.map((offer) => offer.registrar));
  };
  await assertOrder("Total", "ascending", offers);

  await view.frame.getByRole("button", { name: "First year" }).click();
  await assertOrder("First year", "ascending", offers.toSorted((a, b) => a.register - b.register));
  await view.page.keyboard.press("Enter");
  await assertOrder("First year", "descending", offers.toSorted((a, b) => b.register - a.register));
  await view.page.keyboard.press("Shift+Tab");
  await view.page.keyboard.press("Space");
  await assertOrder("Registrar", "ascending", offers.toSorted((a, b) => a.registrar.localeCompare(b.registrar)));

  for (const direction of ["ascending", "descending"]) {
    await view.frame.getByRole("button", { name: "Transfer" }).click();
    assert.match(await view.frame.locator("tbody tr").last().innerText(), /unknown/, `an unknown price is last, ${direction}`);
  }
});

test("a comparison warns when its prices do not apply", async (t) => {
  const view = await openView(t);
  await view.showResult(await callTool("compare_prices", { domain: "taken-kettle.com" }));
  assertIncludes(await view.getText(), "This name is taken.");

  await view.showResult(modifyResult(prices, (data) => Object.assign(data, { status: "unknown", reason: "registry_timeout" })));
  assertIncludes(await view.getText(), "This name may not be available. The registry did not respond in time.");

  await view.showResult(premium);
  assert.match(await view.getText(), /A premium name\.[^]*Premium quote/);
  assert.ok(premium.structuredContent.missing.length > 0);
  for (const { source, reason } of premium.structuredContent.missing) assertIncludes(await view.getText(), `${source}: ${reason}`);

  await view.showResult(modifyResult(premium, (data) => (data.offers = [])));
  assertIncludes(await view.getText(), "No source that answered has a price");
});

test("many offers are all shown, with their credit and the name in Unicode", async (t) => {
  const view = await openView(t);
  await view.showResult(manyOffers);
  assert.deepEqual(await listRegistrars(view), manyOffers.structuredContent.offers.map((offer) => offer.registrar));
  assert.equal(await view.frame.locator("h1").innerText(), `bücherkessel.de ${manyOffers.structuredContent.domain}`);
  assert.equal(await view.frame.getByText("Includes prices from Survey, CC BY 4.0").count(), 1);
});

test("a taken name is ranked by renewal, and a reserved one has no cheapest offer", async (t) => {
  const view = await openView(t);
  await view.showResult(modifyResult(await callTool("compare_prices", { domain: "taken-kettle.com" }), (data) => {
    data.aftermarket = { status: "for_sale", marketplace: "market.example", price: 2500, currency: "USD" };
  }));
  assert.match(await view.getText(), /For sale at market\.example, asking 2,500\sUSD[^]*3 years of renewals[^]*Cheapest to keep/);
  assert.doesNotMatch(await view.getText(), /first year/i);

  await view.showResult(await callTool("compare_prices", { domain: "reserved-kettle.com" }));
  assert.ok((await listRegistrars(view)).length > 1);
  assert.doesNotMatch(await view.getText(), /Cheapest/);
});

test("TLDs are shown in the tool's order, with their restrictions", async (t) => {
  const view = await openView(t);
  const { results } = tlds.structuredContent;
  await view.showResult(tlds);
  assert.deepEqual(await view.frame.locator(".tld").allInnerTexts(), results.map((row) => `.${row.unicode ?? row.tld}`));
  assert.equal(await view.frame.locator("th[aria-sort]").innerText(), "Renewal");
  const bank = results.find((row) => row.tld === "bank");
  const bankRow = view.frame.locator("tbody tr", { hasText: `Restricted: ${bank.restriction}` });
  assert.deepEqual(await bankRow.getByRole("cell").allInnerTexts(), [bank.register, bank.renew, bank.total].map((amount) => amount.toFixed(2)));
  assertIncludes(await view.getText(), "Skipped google.");
});

test("only https links open, and only through the host", async (t) => {
  const view = await openView(t);
  const [{ url }] = prices.structuredContent.offers;
  await view.showResult(modifyResult(prices, ({ offers }) => offers.slice(1).forEach((offer, i) => {
    offer.url = i % 2 ? "http://plain.example/" : "javascript:alert(1)//https://";
  })));
  await view.frame.getByRole("link").click(); // fails if there are several
  await view.page.waitForFunction(() => links.length > 0);
  assert.deepEqual(await view.page.evaluate(() => links), [url]);
  assert.equal(await view.frame.locator("[href]").count(), 0);

  await view.page.evaluate(() => (rejectLinks = true));
  await view.page.keyboard.press("Enter");
  await view.frame.getByText(`Not opened: ${url}`).waitFor();

  const viewWithoutLinks = await openView(t, { capabilities: {} });
  await viewWithoutLinks.showResult(prices);
  assert.equal(await viewWithoutLinks.frame.getByRole("link").count(), 0);
});

test("markup in data is rendered as text", async (t) => {
  const view = await openView(t);
  const markup = `</script><img src=x onerror="console.error('ran')">`;
  for (const [result, expectedCount] of [
    [await callTool("check_availability", { domains: ["kettlory.com", `${markup}.nosuchtld`] }), 1],
    [modifyResult(search, (data) => {
      Object.assign(data, { failed: [markup], unpriced: [markup], skipped: [{ tld: markup, reason: markup }] });
      Object.assign(data.results[0], { unicode: markup, restriction: markup }).price.registrar = markup;
    }), 7],
    [modifyResult(prices, (data) => {
      Object.assign(data, { domain: markup, restriction: markup, missing: [{ source: markup, reason: markup }] });
      Object.assign(data.offers[0], { registrar: markup, source: markup, url: `https://a.example/">${markup}` });
    }), 7],
    [modifyResult(tlds, (data) => {
      Object.assign(data, { unpriced: [markup], skipped: [{ tld: markup, reason: "unknown_tld" }] });
      Object.assign(data.results[0], { unicode: markup, registrar: markup, restriction: markup, attribution: markup });
    }), 6],
    [{ isError: true, content: [{ type: "text", text: markup }] }, 1],
  ]) {
    await view.showResult(result);
    assert.equal((await view.frame.locator("main").textContent()).split(markup).length - 1, expectedCount);
    assert.equal(await view.frame.locator("img").count(), 0);
  }
});

test("messages from a window other than the parent are ignored", async (t) => {
  const view = await openView(t);
  await view.frame.evaluate((params) => new Promise((resolve) => {
    addEventListener("message", () => resolve(), { once: true });
    postMessage({ jsonrpc: "2.0", method: "ui/notifications/tool-result", params }, "*");
  }), names);
  assert.equal(await view.getText(), "Looking up…");
});

test("pending, cancelled, failed and text-only calls each have a message", async (t) => {
  const view = await openView(t);
  await view.sendNotification("sendToolInput", { arguments: { domains: ["kettlory.com"] } });
  assert.equal(await view.frame.getByRole("status").innerText(), "Looking up…");

  await view.sendNotification("sendToolCancelled", { reason: "Stopped by the user." });
  assert.equal(await view.getText(), "The lookup was cancelled. Stopped by the user.");

  await view.showResult(await callTool("check_availability", { domains: ["!!!"] }));
  assert.equal(await view.frame.getByRole("alert").innerText(), "No answer. Invalid domain format");

  await view.showResult({ content: names.content });
  assert.equal(await view.getText(), names.content[0].text);
});

test("the view responds to host requests", async (t) => {
  const view = await openView(t);
  assert.deepEqual(await view.callBridge("request", { method: "ping" }), {});
  await assert.rejects(view.callBridge("listTools", {}), /Method not found/);
  assert.deepEqual(await view.callBridge("teardownResource", {}), {});
});

test("the host's theme and variables apply, and so do changes", async (t) => {
  const variables = { "--color-background-primary": "light-dark(rgb(250, 240, 230), rgb(10, 20, 30))" };
  const view = await openView(t, { context: { theme: "dark", styles: { variables } } });
  assert.equal(await getBackgroundColor(view), "rgb(10, 20, 30)");
  await view.sendNotification("sendHostContextChange", { theme: "light" });
  assert.equal(await getBackgroundColor(view), "rgb(250, 240, 230)");
  await view.sendNotification("sendHostContextChange", { styles: { variables: { "--font-sans": "serif" } } });
  assert.equal(await getBackgroundColor(view), "rgb(255, 255, 255)");
  assert.equal(await view.frame.evaluate(() => getComputedStyle(document.body).fontFamily), "serif");
});

test("no result overflows at any viewport width", async (t) => {
  const view = await openView(t);
  const long = await callTool("check_availability", { domains: [`${"w".repeat(63)}.com`, "w".repeat(4000)] });
  for (const [name, result] of Object.entries({ names, search, wideSearch, portfolio, whois, prices, manyOffers, tlds, premium, long })) {
    await view.showResult(result);
    for (const width of [900, 681, 320]) {
      await view.resizeViewport(width);
      const overflowing = await view.frame.evaluate(() => [...document.querySelectorAll("html, .card, table, th, td")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.innerText));
      assert.deepEqual(overflowing, [], `${name} at ${width} px`);
      for (const theme of width === 681 ? [] : ["light", "dark"]) {
        await view.sendNotification("sendHostContextChange", { theme });
        const height = await view.frame.evaluate(() => innerHeight);
        // Chromium may not paint the part of a frame outside the viewport.
        await view.page.setViewportSize({ width, height });
        await view.page.screenshot({ path: join(outputDirectory, `view-${name}-${theme}-${width}.png`) });
      }
    }
  }
});
