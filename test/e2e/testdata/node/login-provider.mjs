// oidc-provider as a company's identity provider, with a login form that takes any user's name.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

console.info = console.warn = () => {}; // notices about development settings

// users maps a subject to its claims, which only the UserInfo endpoint releases.
export async function startLoginProvider(issuer, redirectURI, users) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [{ client_id: "domains", client_secret: "client-secret", redirect_uris: [redirectURI] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...users[sub] }) }),
  });
  const serveProvider = provider.callback();
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return serveProvider(request, response);
    if (request.method === "GET") {
      return response.setHeader("content-type", "text/html").end(`<form method="post"><label>User <input name="user"></label></form>`);
    }
    const accountId = new URLSearchParams(await text(request)).get("user");
    const grant = new provider.Grant({ accountId, clientId: "domains" });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
  });
  await once(server.listen(new URL(issuer).port, "127.0.0.1").unref(), "listening");
}
