// @ts-check
// The entry point: renders the tool result that the host sends.

/**
 * @typedef {object} ToolResult
 * @property {{type: string, text?: string}[]} [content]
 * @property {(Names | Comparison | TLDPrices | WhoisResult | {}) & {simulated?: boolean}} [structuredContent]
 * @property {boolean} [isError]
 */

const host = new Host();

host.connect({
  onToolResult: (result) => replaceContent(
    result.structuredContent?.simulated && renderNotice("info", "Simulated.", "These registries, registrars and prices are not real."),
    ...renderResult(result)),
  onToolCancelled: (reason) => replaceContent(renderNotice("info", "The lookup was cancelled.", reason)),
}).catch((/** @type {Error} */ error) => replaceContent(renderNotice("danger", "The host rejected this view.", error.message)));

/**
 * Selects the view by the result's fields, because a host need not send the tool name.
 * @param {ToolResult} result
 * @returns {Child[]}
 */
function renderResult({ content, structuredContent: data = {}, isError }) {
  const text = content?.[0]?.text;
  if (isError) return [renderNotice("danger", "No answer.", text)];
  if ("offers" in data) return renderComparison(data, host);
  if ("sort" in data) return renderTLDPrices(data);
  if ("results" in data) return renderNames(data, host);
  if ("status" in data) return renderWhois(data, host);
  return [createElement("pre", {}, text ?? "The result is empty.")];
}

/** @param {...Child} children */
function replaceContent(...children) {
  document.body.querySelector("main")?.replaceWith(createElement("main", {}, ...children));
}
