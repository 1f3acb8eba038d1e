// @ts-check
// The price table, for compare_prices.

/**
 * @typedef {object} Comparison
 * @property {string} domain
 * @property {string} [unicode]
 * @property {Status} status
 * @property {string} checked_at
 * @property {boolean} [stale]
 * @property {Listing} [aftermarket]
 * @property {"register" | "renew"} basis
 * @property {string} [reason]
 * @property {string} [restriction]
 * @property {Pricing} pricing
 * @property {string} currency
 * @property {number} years
 * @property {string} [rates_as_of]
 * @property {Offer[]} offers Lowest total first.
 * @property {{source: string, reason: string, retryable: boolean}[]} missing
 *
 * @typedef {object} Offer
 * @property {string} registrar
 * @property {number} register
 * @property {number} renew
 * @property {number} [transfer]
 * @property {number} min_years
 * @property {number} total
 * @property {"list" | "quote"} kind
 * @property {Pricing} pricing
 * @property {boolean} [promotion]
 * @property {boolean} [steep_renewal]
 * @property {"excluded" | "included" | "unknown"} tax
 * @property {"included" | "added" | "excluded" | "none" | "unknown"} icann_fee
 * @property {string} url
 * @property {string} source
 * @property {string} [attribution]
 * @property {boolean} [second_hand]
 * @property {string} as_of
 * @property {{currency: string, register: number, renew: number, setup?: number, vat_percent?: number}} original
 *
 * @typedef {"standard" | "premium" | "not_for_sale" | "unknown"} Pricing
 */

/**
 * @param {Comparison} comparison
 * @param {Host} host
 * @returns {Child[]}
 */
function renderComparison(comparison, host) {
  const { domain, unicode, status, checked_at, stale, reason, restriction, aftermarket, pricing, offers, missing } = comparison;
  const hasOffers = offers.length > 0;
  return [
    createElement("header", {},
      createElement("h1", {}, createElement("bdi", {}, unicode ?? domain), " ", unicode && createElement("span", { class: "muted" }, domain)),
      renderBadge(status)),
    status === "taken" && renderNotice("warning", "This name is taken.", "Only its holder can renew or transfer it."),
    aftermarket && renderListing(aftermarket, host),
    status === "reserved" && renderNotice("warning", "This name is reserved.", reason && describeReason(reason), hasOffers && " These prices are for other names."),
    status !== "reserved" && reason && renderNotice("warning", "This name may not be available.", describeReason(reason)),
    restriction && renderNotice("warning", "Restricted:", restriction),
    pricing === "premium" && renderNotice("warning", "A premium name.", "List prices don't apply."),
    pricing === "not_for_sale" && renderNotice("warning", "Not for sale, says a registrar.", "List prices don't apply."),
    ...hasOffers ? renderOfferTable(comparison, host) : [createElement("p", { class: "empty" }, "No source that answered has a price for this name.")],
    renderMissingSources(missing),
    renderFootnotes([
      pricing === "unknown" && offers.some((offer) => offer.kind === "list") && listPriceNote,
      offers.some((offer) => offer.second_hand) && "A second-hand price comes from a third party, and may be outdated.",
      ...listSourceNotes(offers),
      `Checked ${formatTimestamp(checked_at)}${stale ? ", and being refreshed" : ""}.`,
    ]),
    hasOffers && renderSources(comparison),
  ];
}

/**
 * A taken name has no first-year column, because its holder cannot get that price.
 * @param {Comparison} comparison
 * @param {Host} host
 */
function renderOfferTable(comparison, host) {
  const { offers, basis, currency, years } = comparison;
  const kind = offers.every((offer) => offer.kind === "list") ? "List prices" : "Prices";
  return renderCostTable({
    caption: `${kind} in ${currency}, before tax where that is known. Totals cover ${formatCount(years, "year")}${basis === "renew" ? " of renewals" : ""}.`,
    currency,
    nameLabel: "Registrar",
    columns: basis === "renew" ? ["renew", "transfer", "total"] : ["register", "renew", "transfer", "total"],
    sortedBy: "total",
    rows: offers.map((offer) => ({
      name: offer.registrar, cost: offer, heading: renderOfferHeading(offer, comparison, host), isSteepRenewal: basis === "register" && offer.steep_renewal,
    })),
  });
}

/**
 * @param {Offer} offer
 * @param {Comparison} comparison
 * @param {Host} host
 * @returns {Child[]}
 */
function renderOfferHeading(offer, { offers, status, basis, years }, host) {
  const isNewRegistration = basis === "register";
  /** @param {"register" | "total"} column */
  const isCheapest = (column) => status !== "reserved" && offers.length > 1 && offers.every((other) => offer[column] <= other[column]);
  const renewalRatio = (offer.renew / offer.register).toLocaleString(undefined, { maximumSignificantDigits: 2 });
  const terms = filterPresent([
    offer.kind === "quote" && (offer.pricing === "premium" ? "Premium quote" : "Quote"),
    isNewRegistration && offer.promotion && !offer.steep_renewal && "promotion",
    offer.second_hand && "second-hand",
    offer.tax === "included" && "tax included",
    offer.min_years > 1 && `${offer.min_years} years minimum`,
    isNewRegistration && offer.min_years > years && `total covers ${offer.min_years} years`,
  ]);
  return [
    createElement("span", { class: "registrar" }, renderLink(offer.registrar, offer.url, host)),
    terms.length > 0 && createElement("span", { class: "muted" }, terms.join(", ")),
    isCheapest("total") && createElement("span", { class: "badge available" }, "Cheapest to keep"),
    isNewRegistration && isCheapest("register") && createElement("span", { class: "badge info" }, "Cheapest first year"),
    isNewRegistration && offer.steep_renewal && createElement("span", { class: "badge warning" }, `Renews at ${renewalRatio}×`),
  ];
}

/**
 * Returns a button, because the browser could follow an href and bypass the host.
 * @param {string} label
 * @param {string} url
 * @param {Host} host
 */
function renderLink(label, url, host) {
  if (!host.canOpenLinks || !url.startsWith("https://")) return label;
  const button = createElement("button", { type: "button", role: "link", title: url }, label);
  const fallback = createElement("span", { class: "address muted", role: "status" }, `Not opened: ${url}`);
  button.addEventListener("click", async () => {
    if (await host.openLink(url)) fallback.remove();
    else button.after(fallback);
  });
  return button;
}

/** @param {Comparison} comparison */
function renderSources({ offers, currency, rates_as_of }) {
  const lines = offers.map(({ registrar, register, source, as_of, original, tax, icann_fee }) => {
    const { format } = createMoneyFormat(original.currency);
    return filterPresent([
      `${registrar}: from ${source}, ${formatTimestamp(as_of)}`,
      tax === "excluded" ? "before tax" : `tax ${tax}`,
      icann_fee !== "none" && `ICANN fee ${icann_fee}`,
      (original.currency !== currency || original.register !== register) && filterPresent([
        `listed as ${format(original.register)}, then ${format(original.renew)}`,
        original.setup !== undefined && `plus ${format(original.setup)} to set up`,
        original.vat_percent !== undefined && `with ${original.vat_percent}% VAT`,
      ]).join(", "),
    ]).join("; ");
  });
  return createElement("details", {},
    createElement("summary", {}, "Sources, tax and fees"),
    renderFootnotes([...lines, rates_as_of && `Converted at the ECB's rates of ${rates_as_of}.`]));
}
