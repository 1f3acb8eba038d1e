// The sandbox driver of mcp-remote: a stdio host starts the proxy, and curl acts as its browser.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { endpoint, runSteps } from "../../examples/sandbox/typescript/steps.ts";

const configDirectory = mkdtempSync(join(tmpdir(), "mcp-remote-"));
process.on("exit", () => rmSync(configDirectory, { recursive: true, force: true }));

await runSteps(async () => {
  const client = new Client({ name: "sandbox-driver", version: "1" });
  await client.connect(new StdioClientTransport({
    command: process.execPath,
    args: [join(import.meta.dirname, "node_modules/mcp-remote/dist/proxy.js"), endpoint.href, "--protocol", "auto"],
    env: { PATH: process.env.PATH, MCP_REMOTE_CONFIG_DIR: configDirectory, BROWSER: "curl -sL" },
  }));
  return {
    listTools: () => client.listTools(),
    readResource: (uri) => client.readResource({ uri }),
    callTool: (params, options) => client.callTool(params, options),
    close: () => client.close(),
  };
});
