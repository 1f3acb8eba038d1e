// A driver for `namebeta-mcp sandbox test`: it operates the client of the official TypeScript SDK.
// To test another client, copy this directory and replace this file.
//
//   npm install && namebeta-mcp sandbox test -- node driver.ts
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { authProvider, runWithSignIn } from "./oauth.ts";
import { endpoint, flags, runSteps } from "./steps.ts";

const maxRetries = flags.includes("--no-retry") ? 0 : 3;

/** Retries a request whose response has Retry-After, which the SDK leaves to the application. */
async function fetchWithRetry(url: string | URL, init?: RequestInit): Promise<Response> {
  for (let retryCount = 0; ; retryCount++) {
    const response = await fetch(url, init);
    const seconds = Number(response.headers.get("retry-after"));
    if (!seconds || retryCount === maxRetries) return response;
    await response.body?.cancel();
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

await runSteps(async () => {
  let transport: StreamableHTTPClientTransport;
  const run = <T>(action: () => Promise<T>) => runWithSignIn(action, (callback) => transport.finishAuth(callback));

  await authProvider.invalidateCredentials?.("discovery");
  const client = await run(async () => {
    const client = new Client({ name: "sandbox-driver", version: "1" }, { versionNegotiation: { mode: "auto" } });
    transport = new StreamableHTTPClientTransport(endpoint, { authProvider, fetch: fetchWithRetry });
    await client.connect(transport);
    return client;
  });
  return {
    listTools: () => run(() => client.listTools()),
    readResource: (uri) => run(() => client.readResource({ uri })),
    callTool: (params, options) => run(() => client.callTool(params, options)),
    close: () => client.close(),
  };
});
