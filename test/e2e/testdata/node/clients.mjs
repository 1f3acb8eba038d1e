// Drives one TypeScript client: node clients.mjs KIND URL KEY.
// The server rejects a call for refuse-N.com with status N.
import assert from "node:assert/strict";

const [kind, url, key] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  kind === "1.x"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const modern = kind === "2.x-modern";
const client = new Client({ name: "test", version: "1" }, modern ? { versionNegotiation: { mode: "auto" } } : {});
const transport = new StreamableHTTPClientTransport(new URL(url), {
  requestInit: { headers: { Authorization: `Bearer ${key}` } },
});
await client.connect(transport);
assert.equal(transport.protocolVersion, modern ? "2026-07-28" : "2025-11-25");

// Listing makes the client check each result against the output schema.
assert.equal((await client.listTools()).tools[0].name, "check_availability");

const check = (domain) => client.callTool({ name: "check_availability", arguments: { domains: [domain] } });
const answers = async () => assert.equal((await check("a.com")).structuredContent.results[0].status, "taken");

await answers();
assert.equal((await check("!!!"))._meta["namebeta/error"].reason, "invalid_domain");
await assert.rejects(check("refuse-429.com"), /quota_exceeded/);
await answers();
await assert.rejects(check("refuse-400.com"), /Unsupported protocol version|Header mismatch/);
await answers();
await client.close();
