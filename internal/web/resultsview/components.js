// @ts-check
// DOM components and formatters that the views share.

/**
 * @typedef {Node | string | false | undefined} Child false and undefined are omitted.
 * @typedef {"available" | "taken" | "reserved" | "unconfirmed" | "unknown" | "invalid"} Status
 */

/**
 * Strings in children become text nodes, so data is never parsed as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
function createElement(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...filterPresent(children));
  return element;
}

/**
 * @template T
 * @param {(T | false | undefined)[]} items
 */
function filterPresent(items) {
  return /** @type {T[]} */ (items.filter(Boolean));
}

/** @type {Record<Status, {symbol: string, label: string}>} */
const statusBadges = {
  available: { symbol: "✓", label: "Available" },
  taken: { symbol: "✕", label: "Taken" },
  reserved: { symbol: "⊘", label: "Reserved" },
  unconfirmed: { symbol: "?", label: "Unconfirmed" },
  unknown: { symbol: "!", label: "Lookup failed" },
  invalid: { symbol: "–", label: "Invalid" },
};

const listPriceNote = "A list price is for an ordinary name. A premium name costs more.";

/** @param {Status} status */
function renderBadge(status) {
  const { symbol, label } = statusBadges[status];
  return createElement("span", { class: `badge ${status}` }, createElement("span", { "aria-hidden": "true" }, symbol), label);
}

/**
 * @param {"info" | "warning" | "danger"} severity
 * @param {string} summary
 * @param {...Child} details
 */
function renderNotice(severity, summary, ...details) {
  const role = severity === "danger" ? "alert" : "note";
  return createElement("p", { class: `notice ${severity}`, role }, createElement("strong", {}, summary), " ", ...details);
}

/** @param {Child[]} lines */
function renderFootnotes(lines) {
  return createElement("ul", { class: "footnotes" }, ...filterPresent(lines).map((line) => createElement("li", {}, line)));
}

/**
 * The server's description of each reason.
 * @type {Record<string, string>}
 */
const reasonDescriptions = JSON.parse(document.getElementById("reasons")?.textContent ?? "{}");

/** @param {string} reason */
function describeReason(reason) {
  return `${capitalizeText(reasonDescriptions[reason] ?? reason)}.`;
}

/** @param {string} text */
function capitalizeText(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Truncates input to 80 characters, and isolates its bidirectional text.
 * @param {string} input
 */
function renderQuotedInput(input) {
  const characters = [...input.replace(/\p{Bidi_Control}/gu, "")];
  return createElement("q", {}, createElement("bdi", {}, characters.slice(0, 80).join(""), characters.length > 80 && "…"));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Browsers give some currencies fewer fraction digits than ISO 4217 does. Allowing
 * the ISO maximum of 4 ensures that a price is never rounded.
 * @param {string} currency
 */
function createMoneyFormat(currency) {
  return new Intl.NumberFormat(undefined, { style: "currency", currency, maximumFractionDigits: 4 });
}

/** @param {string | number} time In RFC 3339, or in Unix milliseconds. */
function formatTimestamp(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
