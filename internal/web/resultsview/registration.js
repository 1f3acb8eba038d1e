// @ts-check
// A taken name's listing and registration record, for the grid, the comparison and lookup_whois.

/**
 * @typedef {object} Listing
 * @property {"for_sale" | "parked" | "expired"} status
 * @property {string} [marketplace]
 * @property {string} [url]
 * @property {number} [price]
 * @property {string} [currency] Not always an ISO 4217 code.
 *
 * @typedef {object} Registration
 * @property {string} [registrar]
 * @property {string} [created]
 * @property {string} [updated]
 * @property {string} [expires]
 * @property {boolean} [expired]
 * @property {{earliest: string, latest: string}} [drop_window]
 * @property {string[]} [statuses]
 * @property {string[]} [name_servers]
 * @property {boolean} [dnssec]
 * @property {{registrar: string, renew: number, currency: string}} [renewal_price]
 *
 * @typedef {Omit<Row, "input"> & Registration} WhoisResult
 */

// A registry's dates are in UTC, and some have no time of day.
const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

/**
 * @param {WhoisResult} result
 * @param {Host} host
 * @returns {Child[]}
 */
function renderWhois(result, host) {
  const card = renderCard({ ...result, input: result.domain, registration: result }, Date.parse(result.checked_at), host);
  card.querySelector(".fields")?.append(...renderFields([
    ["Created", formatDate(result.created)],
    ["Updated", formatDate(result.updated)],
    ["Statuses", result.statuses?.join("; ")],
    ["Name servers", result.name_servers?.join(", ")],
    ["DNSSEC", result.dnssec !== undefined && (result.dnssec ? "Signed" : "Unsigned")],
  ]));
  return [
    createElement("h1", {}, "Registration"),
    createElement("ul", {}, card),
    renderFootnotes([`Checked ${formatTimestamp(result.checked_at)}.`]),
  ];
}

/**
 * @param {Listing} listing
 * @param {Host} host
 */
function renderListing({ status, marketplace, url, price, currency }, host) {
  if (status === "parked") return createElement("p", { class: "muted" }, "Parked.");
  if (status === "expired") return createElement("p", { class: "caution" }, "Expired. Its holder may still renew it.");
  const label = marketplace ? `For sale at ${marketplace}` : "For sale";
  return createElement("p", { class: "highlight info" },
    createElement("strong", {}, url ? renderLink(label, url, host) : label),
    price !== undefined && `, asking ${price.toLocaleString(undefined, { maximumFractionDigits: 10 })}\u00a0${currency}`,
    url && !host.canOpenLinks && createElement("span", { class: "address muted" }, url));
}

/**
 * @param {Registration} registration
 * @returns {Child[]}
 */
function renderRegistration({ registrar, expires, expired, drop_window: dropWindow, renewal_price: renewal }) {
  return [
    dropWindow && createElement("p", { class: "highlight warning" },
      createElement("strong", {}, `May drop ${dateFormat.formatRange(new Date(dropWindow.earliest), new Date(dropWindow.latest))}`),
      createElement("span", { class: "address muted" }, "An estimate, unless renewed or auctioned.")),
    createElement("dl", { class: "fields" }, ...renderFields([
      ["Registrar", registrar],
      [expired ? "Expired" : "Expires", formatDate(expires)],
      ["Lowest renewal", renewal && `${createMoneyFormat(renewal.currency).format(renewal.renew)} a year at ${renewal.registrar}`],
    ])),
  ];
}

/** @param {[string, Child][]} fields Those without a value are omitted. */
function renderFields(fields) {
  return fields.flatMap(([term, value]) => value ? [createElement("dt", {}, term), createElement("dd", {}, value)] : []);
}

/** @param {string | undefined} time In RFC 3339. */
function formatDate(time) {
  return time && dateFormat.format(new Date(time));
}
