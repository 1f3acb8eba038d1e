// Usage, in this directory: npm ci --ignore-scripts && node compare.mjs
//
// Runs `sandbox test` on each client, and rewrites the tables of docs/sandbox-clients.md. The results,
// with every request, stay in a temporary directory whose path it prints.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = join(import.meta.dirname, "../..");
const directory = mkdtempSync(join(tmpdir(), "sandbox-clients-"));
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd: join(root, cwd), encoding: "utf8" }).trim();

function buildProgram(cwd, name) {
  run(cwd, "go", "build", "-o", join(directory, name), ".");
  return join(directory, name);
}

const getModuleVersion = (cwd, name) => run(cwd, "go", "list", "-m", "-f", "{{.Version}}", name);
const getPackageVersion = (cwd, name) => JSON.parse(readFileSync(join(root, cwd, "node_modules", name, "package.json"))).version;

const [goDriver, typeScriptDriver] = ["examples/sandbox/go", "examples/sandbox/typescript"];
run(typeScriptDriver, "npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund");
const server = buildProgram("cmd/namebeta-mcp", "namebeta-mcp");

const describeNodeClient = (label, name, script) =>
  ({ label, name, version: getPackageVersion("test/clients", name), command: [process.execPath, join(import.meta.dirname, script)] });
const clients = [
  {
    label: "TypeScript SDK",
    name: "@modelcontextprotocol/client",
    version: getPackageVersion(typeScriptDriver, "@modelcontextprotocol/client"),
    command: [process.execPath, join(root, typeScriptDriver, "driver.ts"), "--no-retry"],
  },
  {
    label: "Go SDK",
    name: "github.com/modelcontextprotocol/go-sdk",
    version: getModuleVersion(goDriver, "github.com/modelcontextprotocol/go-sdk"),
    command: [buildProgram(goDriver, "go-sdk"), "--no-retry"],
  },
  describeNodeClient("AI SDK", "@ai-sdk/mcp", "ai-sdk.mjs"),
  describeNodeClient("LangChain", "@langchain/mcp-adapters", "langchain.mjs"),
  describeNodeClient("mcp-remote", "mcp-remote", "mcp-remote.mjs"),
  {
    label: "mcp-go",
    name: "github.com/mark3labs/mcp-go",
    version: getModuleVersion("test/clients/mcpgo", "github.com/mark3labs/mcp-go"),
    command: [buildProgram("test/clients/mcpgo", "mcp-go")],
  },
];

// The clients get no other variable, so no API key and no proxy. These turn off their telemetry.
const env = { PATH: process.env.PATH, DO_NOT_TRACK: "1", LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false", OTEL_SDK_DISABLED: "true" };

for (const client of clients) {
  const path = join(directory, `${client.label}.json`);
  // The command exits with 1 if the client fails a scenario. Any other failure leaves no file.
  spawnSync(server, ["sandbox", "test", "--parallel", "4", "--timeout", "1m", "--json", path, "--", ...client.command], { env, stdio: ["ignore", "ignore", "inherit"] });
  client.results = JSON.parse(readFileSync(path)).scenarios;
}

function formatResult({ outcome, result, checks }) {
  if (outcome === "pass") return "passed";
  const failed = checks.filter((check) => check.result === "failed").map((check) => `\`${check.id}\``);
  return result === "failed" ? `**failed** ${failed.join(", ")}` : "*incomplete*";
}

const formatTable = ([header, ...rows]) => [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
const tables = [
  formatTable([
    ["Client", "Package", "Version", "Passed"],
    ...clients.map(({ label, name, version, results }) =>
      [label, `\`${name}\``, version, `${results.filter(({ outcome }) => outcome === "pass").length} of ${results.length}`]),
  ]),
  formatTable([
    ["Scenario", ...clients.map(({ label }) => label)],
    ...clients[0].results.map(({ scenario }, index) => [`\`${scenario}\``, ...clients.map(({ results }) => formatResult(results[index]))]),
  ]),
];
const page = join(root, "docs/sandbox-clients.md");
writeFileSync(page, readFileSync(page, "utf8").replace(/(?<=<!-- generated: clients -->\n).*?(?=<!-- end -->)/s, () => tables.join("\n")));
console.log(directory);
