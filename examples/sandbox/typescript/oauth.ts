// OAuth without a browser: the sandbox approves each authorization request with a redirect.
import type { OAuthClientInformationMixed, OAuthClientProvider, OAuthDiscoveryState, OAuthTokens } from "@modelcontextprotocol/client";

const redirectUrl = "http://127.0.0.1/callback";

const saved: { client?: OAuthClientInformationMixed; tokens?: OAuthTokens; discovery?: OAuthDiscoveryState; verifier?: string } = {};

/** The query of an authorization response whose code has not been redeemed. */
let callback: URLSearchParams | undefined;

export const authProvider: OAuthClientProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "sandbox-driver",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  codeVerifier: () => saved.verifier ?? "",
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  invalidateCredentials(scope) {
    for (const key of scope === "all" ? (["client", "tokens", "discovery", "verifier"] as const) : [scope]) delete saved[key];
  },
  async redirectToAuthorization(url) {
    const response = await fetch(url, { redirect: "manual" });
    callback = new URL(response.headers.get("location") ?? "").searchParams;
  },
};

/** Runs action. If it fails because the user was sent to sign in, redeems the code and runs it again. */
export async function runWithSignIn<T>(action: () => Promise<T>, redeemCode: (callback: URLSearchParams) => Promise<unknown>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    const query = callback;
    callback = undefined;
    if (!query) throw error;
    await redeemCode(query);
    return action();
  }
}
