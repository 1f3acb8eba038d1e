// @ts-check
// The table of suffixes, for list_tld_prices.

/**
 * @typedef {object} TLDPrices
 * @property {string} currency
 * @property {number} years
 * @property {"total" | "register" | "renew"} sort
 * @property {TLDPrice[]} results
 * @property {number} matched
 * @property {number} [over_price]
 * @property {string[]} [unpriced]
 * @property {{tld: string, reason: string}[]} [skipped]
 * @property {{source: string, reason: string, retryable: boolean}[]} [missing]
 * @property {boolean} [prices_loading]
 *
 * @typedef {object} TLDPrice
 * @property {string} tld
 * @property {string} [unicode]
 * @property {string} registrar
 * @property {number} register
 * @property {number} renew
 * @property {number} total
 * @property {number} min_years
 * @property {string} [restriction]
 * @property {string} [attribution]
 */

/**
 * @param {TLDPrices} prices
 * @returns {Child[]}
 */
function renderTLDPrices({ currency, years, sort, results, matched, over_price, unpriced, skipped = [], missing = [], prices_loading }) {
  return [
    createElement("header", {},
      createElement("h1", {}, "TLD prices"),
      createElement("p", { class: "muted" }, `${results.length < matched ? `The cheapest ${results.length} of ` : ""}${formatCount(matched, "TLD")}`)),
    ...results.length === 0 ? [createElement("p", { class: "empty" }, "No TLDs to show.")] : renderCostTable({
      caption: `Each TLD's best list price in ${currency}, before tax where that is known. Totals cover ${formatCount(years, "year")}.`,
      currency,
      nameLabel: "TLD",
      columns: ["register", "renew", "total"],
      sortedBy: sort,
      rows: results.map((row) => ({ name: row.unicode ?? row.tld, cost: row, heading: renderTLDHeading(row) })),
    }),
    renderMissingSources(missing),
    renderFootnotes([
      over_price !== undefined && `${formatCount(over_price, "TLD")} omitted for costing more than the limit.`,
      unpriced && `No known price: .${unpriced.join(", .")}.`,
      ...skipped.map(({ tld, reason }) => createElement("span", {}, "Skipped ", renderQuotedInput(tld), ". ", describeReason(reason))),
      results.length > 0 && listPriceNote,
      ...listSourceNotes(results, prices_loading),
    ]),
  ];
}

/**
 * @param {TLDPrice} row
 * @returns {Child[]}
 */
function renderTLDHeading({ tld, unicode, registrar, min_years, restriction }) {
  const terms = filterPresent([unicode && tld, `at ${registrar}`, min_years > 1 && `${min_years} years minimum`]);
  return [
    createElement("strong", { class: "tld" }, ".", createElement("bdi", {}, unicode ?? tld)),
    createElement("span", { class: "muted" }, terms.join(", ")),
    restriction && createElement("span", { class: "restriction caution" }, `Restricted: ${restriction}`),
  ];
}
