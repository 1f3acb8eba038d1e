// @ts-check
// The sortable table of costs that prices.js and tlds.js share.

/**
 * @typedef {object} Cost
 * @property {number} register
 * @property {number} renew
 * @property {number} [transfer]
 * @property {number} total
 *
 * @typedef {keyof Cost} AmountColumn
 *
 * @typedef {object} CostRow
 * @property {string} name The sort key of the first column.
 * @property {Child[]} heading The content of the first column.
 * @property {Cost} cost
 * @property {boolean} [isSteepRenewal]
 *
 * @typedef {object} CostTable
 * @property {string} caption
 * @property {string} currency
 * @property {string} nameLabel
 * @property {AmountColumn[]} columns Without "register", the bars have no first-year part.
 * @property {AmountColumn} sortedBy
 * @property {CostRow[]} rows
 */

const amountLabels = { register: "First year", renew: "Renewal", transfer: "Transfer", total: "Total" };

/**
 * Returns the table and its legend.
 * @param {CostTable} table
 * @returns {Child[]}
 */
function renderCostTable(table) {
  const { minimumFractionDigits, maximumFractionDigits } = createMoneyFormat(table.currency).resolvedOptions();
  const { format } = new Intl.NumberFormat(undefined, { minimumFractionDigits, maximumFractionDigits });
  const maxTotal = Math.max(...table.rows.map((row) => row.cost.total));
  const hasFirstYear = table.columns.includes("register");
  const rows = table.rows.map((row) => ({
    values: { name: row.name, ...row.cost },
    element: createElement("tr", {},
      createElement("th", { scope: "row" }, createElement("div", { class: "tags" }, ...row.heading)),
      ...table.columns.map((column) => renderAmountCell(row, column, format)),
      createElement("td", { class: "chart", "aria-hidden": "true" }, renderCostBar(hasFirstYear ? row.cost.register : 0, row.cost.total, maxTotal))),
  }));
  const body = createElement("tbody", {});
  const columnHeaders = new Map(/** @type {const} */ (["name", ...table.columns]).map((column) => {
    const button = createElement("button", { type: "button" }, column === "name" ? table.nameLabel : amountLabels[column]);
    button.addEventListener("click", () => sortRows(column));
    return [column, createElement("th", { scope: "col" }, button)];
  }));

  /**
   * Replaces only the rows, so that the header retains keyboard focus.
   * @param {AmountColumn | "name"} column
   */
  function sortRows(column) {
    const descending = columnHeaders.get(column)?.getAttribute("aria-sort") === "ascending";
    for (const other of columnHeaders.values()) other.removeAttribute("aria-sort");
    columnHeaders.get(column)?.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const sorted = rows.toSorted((a, b) => compareCells(a.values[column], b.values[column], descending ? -1 : 1));
    body.replaceChildren(...sorted.map(({ element }) => element));
  }

  sortRows(table.sortedBy);
  const element = createElement("table", {},
    createElement("caption", { class: "muted" }, table.caption),
    createElement("thead", {}, createElement("tr", {}, ...columnHeaders.values(), createElement("td", { class: "chart", "aria-hidden": "true" }))),
    body);
  element.style.setProperty("--amount-columns", String(table.columns.length));
  return [element, hasFirstYear && createElement("p", { class: "legend muted", "aria-hidden": "true" },
    createElement("span", { class: "first" }), "First year", createElement("span", { class: "later" }), "Later years")];
}

/**
 * An undefined value sorts last in either direction.
 * @param {string | number | undefined} a
 * @param {string | number | undefined} b
 * @param {1 | -1} direction
 */
function compareCells(a, b, direction) {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  return direction * (typeof a === "string" ? a.localeCompare(String(b)) : a - Number(b));
}

/**
 * @param {CostRow} row
 * @param {AmountColumn} column
 * @param {(amount: number) => string} format
 */
function renderAmountCell(row, column, format) {
  const amount = row.cost[column];
  if (amount === undefined) return createElement("td", { class: "muted" }, "unknown");
  if (column === "total") return createElement("td", {}, createElement("strong", {}, format(amount)));
  return createElement("td", column === "renew" && row.isSteepRenewal ? { class: "caution" } : {}, format(amount));
}

/**
 * @param {number} firstYear
 * @param {number} total
 * @param {number} maxTotal The total that maps to the full column width.
 */
function renderCostBar(firstYear, total, maxTotal) {
  const firstYearBar = createElement("div", { class: "first" });
  const totalBar = createElement("div", { class: "later" }, firstYearBar);
  firstYearBar.style.width = `${(100 * firstYear) / total}%`;
  totalBar.style.width = `${(100 * total) / maxTotal}%`;
  return totalBar;
}

/** @param {{source: string, reason: string, retryable: boolean}[]} missing */
function renderMissingSources(missing) {
  return missing.length > 0 && createElement("section", {},
    createElement("h2", {}, "Missing from this comparison"),
    renderFootnotes(missing.map(({ source, reason, retryable }) => `${source}: ${reason}${retryable ? " (may answer next time)" : ""}`)));
}

/**
 * Returns the credits that the prices' licences require, and a note if lists are loading.
 * @param {({attribution?: string} | undefined)[]} prices
 * @param {boolean} [isLoading]
 * @returns {Child[]}
 */
function listSourceNotes(prices, isLoading) {
  const attributions = new Set(filterPresent(prices.map((price) => price?.attribution)));
  return [
    ...[...attributions].map((attribution) => `Includes prices from ${attribution}`),
    isLoading && "Some price lists are still loading, so prices may be missing or not the lowest.",
  ];
}
