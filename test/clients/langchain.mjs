// The sandbox driver of @langchain/mcp-adapters.
import { MCPAdapter } from "@langchain/mcp-adapters";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { authProvider, runWithSignIn } from "../../examples/sandbox/typescript/oauth.ts";
import { endpoint, runSteps } from "../../examples/sandbox/typescript/steps.ts";

// The adapter does not expose its transport, so another one redeems the code.
const run = (action) => runWithSignIn(action, (callback) => new StreamableHTTPClientTransport(endpoint, { authProvider }).finishAuth(callback));

await runSteps(async () => {
  let adapter, onProgress;
  await authProvider.invalidateCredentials("discovery");
  const tools = await run(() => {
    adapter = new MCPAdapter({
      servers: { sandbox: { url: endpoint.href, authProvider, onProgress: (progress) => onProgress?.(progress) } },
      prefixToolNameWithServerName: false,
    });
    return adapter.listTools();
  });
  return {
    listTools: () => run(() => adapter.listTools()),
    readResource: (uri) => run(() => adapter.readResource("sandbox", uri)),
    async callTool({ name, arguments: args }, { signal, onprogress }) {
      onProgress = onprogress;
      const output = await run(() => tools.find((tool) => tool.name === name).invoke(args, { signal }));
      return { content: [output].flat().map((block) => ({ text: block.text ?? block })) };
    },
    close: () => adapter.close(),
  };
});
