// @ts-check
// What search_domains adds to the status grid: the outcome of all candidates, and what was left out.

/**
 * @typedef {object} SearchCounts
 * @property {number} checked
 * @property {number} not_confirmed
 * @property {number} [unavailable]
 * @property {string[]} [failed]
 * @property {number} [failed_count]
 * @property {string[]} [unconfirmed]
 * @property {number} [unconfirmed_count]
 * @property {string[]} [unpriced]
 * @property {number} [unpriced_count]
 * @property {number} [over_price]
 * @property {number} [not_screened]
 * @property {{tld: string, reason: string}[]} [skipped]
 * @property {string[]} [invalid]
 */

/**
 * Returns a stacked bar of the candidates, if the rows are only some of them.
 * @param {Names} search
 */
function renderSearchSummary({ results, checked = 0, not_confirmed = 0, unavailable = 0, failed_count = 0, unconfirmed_count = 0 }) {
  if (results.length >= checked) return false;
  /** @param {Status} status */
  const countRows = (status) => results.filter((row) => row.status === status).length;
  const segments = [
    { status: "available", count: countRows("available"), label: "available" },
    { status: "unconfirmed", count: countRows("unconfirmed") + unconfirmed_count, label: "unconfirmed" },
    { status: "unasked", count: not_confirmed, label: "not in DNS, but not confirmed" },
    { status: "unknown", count: failed_count, label: "failed" },
    { status: "taken", count: unavailable, label: "taken or reserved" },
  ].filter(({ count }) => count > 0);
  return createElement("div", { class: "outcomes" },
    createElement("div", { "aria-hidden": "true" }, ...segments.map(({ status, count }) =>
      createElement("span", { class: status, style: `flex-grow: ${Number(count)}` }))),
    createElement("ul", { class: "muted" }, ...segments.map(({ status, count, label }) =>
      createElement("li", { class: status }, `${count.toLocaleString()} ${label}`))));
}

/**
 * @param {Names} search
 * @returns {Child[]}
 */
function listSearchNotes({ unconfirmed, unconfirmed_count, over_price, unpriced, unpriced_count, not_screened, skipped = [], invalid = [] }) {
  return [
    unconfirmed && `Unconfirmed, so ask a registrar: ${formatNameList(unconfirmed, unconfirmed_count)}.`,
    over_price !== undefined && `${formatCount(over_price, "name")} omitted for costing more than the limit.`,
    unpriced && `Available, but omitted as no price is known: ${formatNameList(unpriced, unpriced_count)}.`,
    not_screened !== undefined && `${formatCount(not_screened, "more candidate")} did not fit in one search.`,
    ...skipped.map(({ tld, reason }) => createElement("span", {}, "Skipped ", renderQuotedInput(tld), ". ", describeReason(reason))),
    ...invalid.map((input) => createElement("span", {}, "Skipped ", renderQuotedInput(input), ". It forms no domain name.")),
  ];
}

/**
 * @param {string[]} names
 * @param {number} [totalCount] Includes the names that the server omitted.
 */
function formatNameList(names, totalCount = names.length) {
  return names.join(", ") + (totalCount > names.length ? ` and ${totalCount - names.length} more` : "");
}
