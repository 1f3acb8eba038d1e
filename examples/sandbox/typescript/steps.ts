// The part of a driver that is the same for every client: it performs the steps of a scenario.

declare const process: { argv: string[]; env: Record<string, string | undefined>; exit(code: number): never };

/** An element of MCP_SANDBOX_STEPS. */
interface Step {
  method: "tools/list" | "tools/call" | "resources/read";
  params: { name: string; arguments: Record<string, unknown>; uri: string };
  echo?: boolean;
  progress?: boolean;
  cancel_after_ms?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  onprogress?: (progress: { message?: string }) => void;
}

/** A connected client. */
export interface Connection {
  /** Reads every page. */
  listTools(): Promise<unknown>;
  readResource(uri: string): Promise<unknown>;
  callTool(params: { name: string; arguments: Record<string, unknown> }, options: CallOptions): Promise<{ content: { type: string; text?: string }[] }>;
  close(): Promise<void>;
}

export const endpoint = new URL(process.argv.at(-1) ?? "");
export const flags = process.argv.slice(2, -1);

// The official conformance suite sets no steps.
const steps: Step[] = JSON.parse(process.env.MCP_SANDBOX_STEPS ?? '[{"method":"tools/list"}]');

/** Twice the longest wait that a scenario requires. */
const requestTimeoutMillis = 10_000;

/** Performs the steps and exits. It continues after an error, as a user would: the sandbox judges the requests. */
export async function runSteps(connect: () => Promise<Connection>): Promise<never> {
  let connection: Connection | undefined;
  let previousOutput = "";
  for (const step of steps) {
    const output: string[] = [];
    if (step.echo) step.params.arguments = { text: previousOutput };
    let timer: number | undefined;
    try {
      connection ??= await connect();
      timer = setTimeout(exitOnHang, requestTimeoutMillis, step);
      await sendRequest(connection, step, output);
    } catch (error) {
      output.push(String(error));
    }
    clearTimeout(timer);
    previousOutput = output.join("\n");
    console.log(`${step.method}: ${previousOutput}`);
  }
  await connection?.close();
  return process.exit(0);
}

function exitOnHang(step: Step): never {
  console.error(`${step.method}: no result and no error within ${requestTimeoutMillis} ms`);
  return process.exit(1);
}

async function sendRequest(connection: Connection, step: Step, output: string[]): Promise<void> {
  if (step.method === "tools/list") return void (await connection.listTools());
  if (step.method === "resources/read") return void (await connection.readResource(step.params.uri));
  const result = await connection.callTool(step.params, {
    signal: step.cancel_after_ms ? AbortSignal.timeout(step.cancel_after_ms) : undefined,
    onprogress: step.progress ? ({ message }) => output.push(message ?? "") : undefined,
  });
  output.push(...result.content.map((block) => block.text ?? ""));
}
