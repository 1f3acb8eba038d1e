// The sandbox driver of @ai-sdk/mcp.
import { auth, createMCPClient } from "@ai-sdk/mcp";
import { authProvider, runWithSignIn } from "../../examples/sandbox/typescript/oauth.ts";
import { endpoint, runSteps } from "../../examples/sandbox/typescript/steps.ts";

const redeemCode = (callback) =>
  auth(authProvider, { serverUrl: endpoint, authorizationCode: callback.get("code"), callbackIssuer: callback.get("iss") });
const run = (action) => runWithSignIn(action, redeemCode);

await runSteps(async () => {
  const client = await run(() => createMCPClient({ transport: { type: "http", url: endpoint.href, authProvider } }));
  return {
    listTools: () => run(() => client.tools()),
    readResource: (uri) => run(() => client.readResource({ uri })),
    callTool: (params, { signal, onprogress }) => run(() => client.callTool({ ...params, options: { signal, onProgress: onprogress } })),
    close: () => client.close(),
  };
});
