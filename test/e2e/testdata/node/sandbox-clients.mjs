// Usage: node sandbox-clients.mjs SANDBOX_ORIGIN
//
// Runs version 1 of the TypeScript client through scenarios with no browser, as a client's
// own CI would, and reads their reports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { finishAuth, createMemoryProvider, v1 } from "./oauth-sdk.mjs";

const [origin] = process.argv.slice(2);
const redirectUrl = "http://127.0.0.1/callback";

// Connects, calls a tool, and returns the run's report.
async function runScenario(sdk, base) {
  const saved = {};
  const authProvider = createMemoryProvider(saved, {
    redirectUrl,
    clientMetadataUrl: "https://client.invalid/metadata.json",
    async redirectToAuthorization(url) {
      const approval = await fetch(url, { redirect: "manual" });
      saved.callback = new URL(approval.headers.get("location")).searchParams;
    },
  });
  let client, transport;
  const connect = () => {
    client = new sdk.Client({ name: "test", version: "1" });
    transport = new sdk.StreamableHTTPClientTransport(new URL(`${base}/mcp`), { authProvider });
    return client.connect(transport);
  };
  const runWithSignIn = (step) => step().catch(async (error) => {
    if (!saved.callback) throw error;
    await finishAuth(sdk, transport, saved.callback);
    delete saved.callback;
    return step();
  });

  await runWithSignIn(connect);
  await client.listTools(); // so that the client checks the result against its schema
  const result = await runWithSignIn(() => client.callTool({ name: "check_availability", arguments: { domains: ["taken-a.com"] } }));
  assert.equal(result.structuredContent.results[0].status, "taken");
  await client.close();
  return (await fetch(`${base}/report.json`)).json();
}

// Version 2 has its own driver, in examples/sandbox.
for (const scenario of ["sign-in", "token-expiry", "legacy-only"]) {
  test(`version 1 passes ${scenario}`, async () => {
    const report = await runScenario(v1, `${origin}/s/${scenario}/v1`);
    assert.equal(report.result, "passed", JSON.stringify(report, null, 1));
  });
}
