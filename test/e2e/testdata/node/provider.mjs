// Usage: node provider.mjs RESOURCE
//
// Runs oidc-provider on loopback until stdin closes. It signs in as "ada" by the
// code flow, and prints one line of JSON: the issuer, the client's id, an access
// token and an ID token for RESOURCE, and an access token for another resource.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

console.info = console.warn = () => {}; // notices about development settings

const client = "host";
const scope = "domains:read";
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const redirect = `${issuer}/callback`;

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Provider(issuer, {
  clients: [{ client_id: client, token_endpoint_auth_method: "none", redirect_uris: [redirect] }],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  features: {
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ scope, audience, accessTokenFormat: "jwt" }),
    },
  },
});
server.on("request", provider.callback());

async function signIn(resource) {
  const cookies = new Map();
  const visit = async (url, form) => {
    const response = await fetch(new URL(url, issuer), {
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    return response;
  };
  const next = async (url, form) => (await visit(url, form)).headers.get("location");

  const verifier = randomBytes(32).toString("base64url");
  const common = { client_id: client, redirect_uri: redirect, resource };
  let url = await next(`/auth?${new URLSearchParams({
    ...common,
    response_type: "code",
    scope: `openid ${scope}`,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
  })}`);
  url = await next(await next(url, { prompt: "login", login: "ada", password: "any" }));
  url = await next(await next(url, { prompt: "consent" }));

  const code = new URL(url).searchParams.get("code");
  const response = await visit("/token", { ...common, grant_type: "authorization_code", code, code_verifier: verifier });
  assert.equal(response.status, 200);
  return response.json();
}

const ours = await signIn(process.argv[2]);
const foreign = await signIn("https://other.example/mcp");
console.log(JSON.stringify({ issuer, client, access: ours.access_token, id: ours.id_token, foreign: foreign.access_token }));

process.stdin.on("end", () => process.exit()).resume();
