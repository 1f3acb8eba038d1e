// Both TypeScript clients, with what they need to sign in by OAuth.
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export { v2 };
export const v1 = { Client, StreamableHTTPClientTransport, UnauthorizedError };

// An OAuthClientProvider that keeps its state in saved. The options must hold
// redirectUrl and redirectToAuthorization.
export function createMemoryProvider(saved, options) {
  return {
    clientMetadata: { client_name: "TypeScript", redirect_uris: [options.redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (state) => void (saved.discovery = state),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    ...options,
  };
}

// Exchanges the code in a callback's query for tokens.
export function finishAuth(sdk, transport, searchParams) {
  return transport.finishAuth(sdk === v2 ? searchParams : searchParams.get("code"));
}
