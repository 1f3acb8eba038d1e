// @ts-check
// The status grid, for check_availability and search_domains.

/**
 * @typedef {{results: Row[]} & Partial<SearchCounts>} Names Only search_domains returns the counts.
 *
 * @typedef {object} Row
 * @property {string} input
 * @property {string} domain
 * @property {string} [unicode]
 * @property {Status} status
 * @property {string} checked_at
 * @property {string} [reason]
 * @property {"hold" | "redemption" | "pending_delete"} [phase]
 * @property {number} [retry_after_seconds]
 * @property {boolean} [stale]
 * @property {string} [restriction]
 * @property {Price} [price]
 * @property {boolean} [premium]
 * @property {boolean} [prices_loading]
 * @property {string} [suggestion]
 * @property {false} [delegated]
 * @property {Listing} [aftermarket]
 * @property {Registration} [registration]
 *
 * @typedef {object} Price
 * @property {string} registrar
 * @property {number} register
 * @property {number} renew
 * @property {string} currency
 * @property {number} min_years
 * @property {"list" | "quote"} kind
 * @property {boolean} [lower_bound]
 * @property {string} [attribution]
 */

const phaseDescriptions = {
  hold: "On hold: registered, but out of DNS.",
  redemption: "In redemption: lapsed, but its holder can still restore it.",
  pending_delete: "Pending delete: it may be released soon.",
};

/**
 * @param {Names} names
 * @param {Host} host
 * @returns {Child[]}
 */
function renderNames(names, host) {
  const rows = names.results;
  // A search lists its failures even when a filter hides their rows.
  const failed = names.failed ?? rows.filter((row) => row.status === "unknown").map((row) => row.domain);
  const latestCheckTime = Math.max(...rows.map((row) => Date.parse(row.checked_at)));
  return [
    createElement("header", {},
      createElement("h1", {}, names.checked === undefined ? "Availability" : "Name search"),
      createElement("p", { class: "muted" }, names.checked !== undefined && names.checked > rows.length
        ? `Showing ${rows.length} of ${formatCount(names.checked, "candidate")} screened`
        : formatStatusCounts(rows))),
    renderSearchSummary(names),
    failed.length > 0 && renderNotice("warning", `${formatCount(names.failed_count ?? failed.length, "lookup")} failed.`,
      `Not known to be available or taken, so try again: ${formatNameList(failed, names.failed_count)}.`),
    rows.length > 0
      ? createElement("ul", { class: "grid" }, ...rows.map((row) => renderCard(row, latestCheckTime, host)))
      : createElement("p", { class: "empty" }, "No names to show."),
    renderFootnotes([
      ...listSearchNotes(names),
      rows.some((row) => row.price?.kind === "list") && listPriceNote,
      ...listSourceNotes(rows.map((row) => row.price), rows.some((row) => row.prices_loading)),
      rows.length > 0 && `Checked ${formatTimestamp(latestCheckTime)}.`,
    ]),
  ];
}

/** @param {Row[]} rows */
function formatStatusCounts(rows) {
  return Object.keys(statusBadges).flatMap((status) => {
    const rowCount = rows.filter((row) => row.status === status).length;
    return rowCount > 0 ? `${rowCount}\u00a0${status === "unknown" ? "failed" : status}` : [];
  }).join(" · ");
}

/**
 * @param {Row} row
 * @param {number} latestCheckTime The latest checked_at, in Unix milliseconds. An older row shows its own.
 * @param {Host} host
 */
function renderCard(row, latestCheckTime, host) {
  const name = row.unicode ?? row.domain;
  const wasNormalized = row.domain !== "" && ![row.domain, name].includes(row.input.toLowerCase());
  const notes = filterPresent([
    row.unicode && row.domain,
    wasNormalized && createElement("span", {}, "For ", renderQuotedInput(row.input)),
    row.phase && phaseDescriptions[row.phase],
    row.reason && describeReason(row.reason),
    row.suggestion && `Did you mean ${row.suggestion}?`,
    row.delegated === false && row.status === "unknown" && "Not in DNS: a good sign, but not an answer.",
    row.retry_after_seconds !== undefined && `Try again in ${formatCount(row.retry_after_seconds, "second")}.`,
    row.stale
      ? `Stale: as of ${formatTimestamp(row.checked_at)}, and being refreshed.`
      : latestCheckTime - Date.parse(row.checked_at) > 60_000 && `As of ${formatTimestamp(row.checked_at)}.`,
  ]);
  return createElement("li", { class: `card ${row.status}` },
    createElement("header", {}, createElement("h2", {}, name ? createElement("bdi", {}, name) : renderQuotedInput(row.input)), renderBadge(row.status)),
    (row.status === "available" || row.price) && renderPrice(row),
    ...notes.map((note) => createElement("p", { class: "muted" }, note)),
    row.aftermarket && renderListing(row.aftermarket, host),
    ...row.registration ? renderRegistration(row.registration) : [],
    row.restriction && createElement("p", { class: "caution" }, `Restricted: ${row.restriction}`));
}

/** @param {Row} row */
function renderPrice({ price, premium, prices_loading }) {
  if (!price && premium) return createElement("p", { class: "caution" }, "A premium name: list prices don't apply.");
  if (!price) return createElement("p", { class: "muted" }, prices_loading ? "Price lists are still loading." : "No price known.");
  const { format } = createMoneyFormat(price.currency);
  const term = price.min_years > 1 ? `a year, ${price.min_years} years minimum` : "first year";
  return createElement("div", {},
    createElement("p", {}, price.lower_bound && "At least ", createElement("strong", {}, format(price.register)), ` ${term}, renews at ${format(price.renew)}`),
    createElement("p", { class: premium ? "caution" : "muted" }, `${premium ? "Premium quote" : price.kind === "quote" ? "Quote" : "List price"} at ${price.registrar}`));
}
