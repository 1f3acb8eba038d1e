// Usage: node oauth-client.mjs MCP_URL KEY TOOL [METADATA_URL [ARGUMENTS_JSON]]
//
// Takes both TypeScript clients from a bare URL through sign-in to a call of
// TOOL, lets their tokens expire, and calls again. With METADATA_URL each client
// goes once by that document and once by registration. Prints each tool result.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, listen, signIn } from "./browser.mjs";
import { finishAuth, createMemoryProvider, v1, v2 } from "./oauth-sdk.mjs";

const [url, key, tool, metadataURL, input = "{}"] = process.argv.slice(2);
const redirectUrl = `${await listen((_, response) => response.end("Signed in."))}/callback`;

async function connect(browser, sdk, clientMetadataUrl) {
  const saved = { signIns: [] };
  const authProvider = createMemoryProvider(saved, {
    redirectUrl,
    clientMetadataUrl,
    redirectToAuthorization: (to) => void saved.signIns.push(to),
  });
  const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
  const newClient = () => new sdk.Client({ name: "test", version: "1" });

  const rejected = newTransport();
  await assert.rejects(newClient().connect(rejected), sdk.UnauthorizedError);
  const { searchParams } = await signIn(browser, saved.signIns[0], key);
  await finishAuth(sdk, rejected, searchParams);
  assert.equal(saved.client.client_id === metadataURL, Boolean(clientMetadataUrl));

  const client = newClient();
  await client.connect(newTransport());
  return { client, saved };
}

async function call({ client }) {
  const result = await client.callTool({ name: tool, arguments: JSON.parse(input) });
  console.log(result.content[0].text);
}

const sessions = [];
const browser = await launch();
try {
  for (const sdk of [v1, v2]) {
    for (const document of new Set([undefined, metadataURL])) {
      sessions.push(await connect(browser, sdk, document));
      await call(sessions.at(-1));
    }
  }
} finally {
  await browser.close();
}

await sleep((sessions[0].saved.tokens.expires_in + 1) * 1000);
for (const session of sessions) {
  const before = session.saved.tokens.refresh_token;
  await call(session);
  assert.notEqual(session.saved.tokens.refresh_token, before);
  assert.equal(session.saved.signIns.length, 1);
  await session.client.close();
}
