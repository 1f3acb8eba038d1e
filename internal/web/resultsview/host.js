// @ts-check
// The MCP Apps client: JSON-RPC over postMessage.

/**
 * @typedef {object} HostContext
 * @property {"light" | "dark"} [theme]
 * @property {{variables?: Record<string, string | undefined>}} [styles]
 *
 * @typedef {object} Message
 * @property {string} jsonrpc
 * @property {string | number} [id]
 * @property {string} [method]
 * @property {object} [params]
 * @property {unknown} [result]
 * @property {{code: number, message: string}} [error]
 *
 * @typedef {object} Listeners
 * @property {(result: ToolResult) => void} onToolResult
 * @property {(reason?: string) => void} onToolCancelled
 *
 * @typedef {{
 *   "ui/initialize": {hostCapabilities?: {openLinks?: object}, hostContext?: HostContext},
 *   "ui/open-link": {isError?: boolean},
 * }} ResultsByMethod
 */

class Host {
  /** True if the host has the openLinks capability. */
  canOpenLinks = false;

  #lastRequestID = 0;
  /** @type {Map<Message["id"], (response: Message) => void>} */
  #pendingRequests = new Map();
  #resizeObserver = new ResizeObserver(() => this.#sendMessage({
    method: "ui/notifications/size-changed",
    params: { width: innerWidth, height: Math.ceil(document.body.getBoundingClientRect().height) },
  }));

  /** @param {Listeners} listeners */
  async connect(listeners) {
    addEventListener("message", (event) => {
      if (event.source === parent && event.data?.jsonrpc === "2.0") this.#handleMessage(event.data, listeners);
    });
    const { hostCapabilities, hostContext } = await this.#sendRequest("ui/initialize", {
      protocolVersion: "2026-01-26",
      appInfo: { name: "namebeta-mcp", version: "1" },
      appCapabilities: { availableDisplayModes: ["inline"] },
    });
    this.canOpenLinks = Boolean(hostCapabilities?.openLinks);
    applyHostContext(hostContext ?? {});
    this.#sendMessage({ method: "ui/notifications/initialized", params: {} });
    this.#resizeObserver.observe(document.body);
  }

  /**
   * Resolves to true if the host opened url.
   * @param {string} url
   */
  openLink(url) {
    return this.#sendRequest("ui/open-link", { url }).then((result) => !result.isError, () => false);
  }

  /**
   * @param {Message} message
   * @param {Listeners} listeners
   */
  #handleMessage(message, listeners) {
    const { id, method } = message;
    const params = message.params ?? {};
    if (method === undefined) {
      this.#pendingRequests.get(id)?.(message);
      this.#pendingRequests.delete(id);
    } else if (id === undefined) {
      if (method === "ui/notifications/host-context-changed") applyHostContext(params);
      if (method === "ui/notifications/tool-result") listeners.onToolResult(params);
      if (method === "ui/notifications/tool-cancelled") listeners.onToolCancelled(/** @type {{reason?: string}} */ (params).reason);
    } else if (method === "ping") {
      this.#sendMessage({ id, result: {} });
    } else if (method === "ui/resource-teardown") {
      this.#resizeObserver.disconnect();
      this.#sendMessage({ id, result: {} });
    } else {
      this.#sendMessage({ id, error: { code: -32601, message: "Method not found" } });
    }
  }

  /**
   * @template {keyof ResultsByMethod} Method
   * @param {Method} method
   * @param {object} params
   * @returns {Promise<ResultsByMethod[Method]>}
   */
  #sendRequest(method, params) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastRequestID;
      this.#pendingRequests.set(id, ({ result, error }) => {
        if (error) reject(new Error(error.message));
        else resolve(/** @type {ResultsByMethod[Method]} */ (result));
      });
      this.#sendMessage({ id, method, params });
    });
  }

  /** @param {Omit<Message, "jsonrpc">} message */
  #sendMessage(message) {
    // A sandboxed frame cannot read its parent's origin.
    parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }
}

/**
 * An update has only the changed fields, and each replaces its previous value.
 * @param {HostContext} context
 */
function applyHostContext({ theme, styles }) {
  const root = document.documentElement;
  if (theme) root.dataset.theme = theme;
  if (!styles) return;
  root.style.cssText = "";
  for (const [name, value] of Object.entries(styles.variables ?? {})) {
    if (name.startsWith("--") && value) root.style.setProperty(name, value);
  }
}
