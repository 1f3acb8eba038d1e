package compareprices

import (
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/tools/internal/pricing"
)

// Output is the tool's result.
type Output struct {
	Input       string               `json:"input"`
	Domain      string               `json:"domain" jsonschema:"The ASCII name that was priced"`
	Unicode     string               `json:"unicode,omitempty" jsonschema:"The Unicode form of an internationalized name"`
	Status      availability.Status  `json:"status" jsonschema:"As in check_availability: available, taken, reserved, unconfirmed or unknown"`
	CheckedAt   time.Time            `json:"checked_at" jsonschema:"When the status was determined"`
	Stale       bool                 `json:"stale,omitzero" jsonschema:"An expired status, served while it is refreshed"`
	Reason      availability.Reason  `json:"reason,omitempty" jsonschema:"Why the status is neither available nor taken"`
	Restriction string               `json:"restriction,omitempty" jsonschema:"Who may register under this suffix"`
	Suggestion  string               `json:"suggestion,omitempty" jsonschema:"The likely name, if the suffix is a mistake"`
	Aftermarket *aftermarket.Listing `json:"aftermarket,omitempty" jsonschema:"Whether a taken name is for sale, parked or expired"`
	Basis       price.Basis          `json:"basis" jsonschema:"register, or renew for a taken name"`
	Pricing     Pricing              `json:"pricing" jsonschema:"The name's price tier, from registrars' quotes: standard, premium, not_for_sale or unknown"`
	Currency    money.Currency       `json:"currency"`
	Years       int                  `json:"years"`
	RatesAsOf   string               `json:"rates_as_of,omitempty" jsonschema:"The date of the ECB exchange rates, if any offer was converted"`
	Offers      []Offer              `json:"offers" jsonschema:"One offer per registrar, lowest total first"`
	Missing     []pricing.Missing    `json:"missing" jsonschema:"Each source that returned no offer"`
}

// An Offer is one registrar's prices.
type Offer struct {
	Registrar    string       `json:"registrar"`
	Register     money.Amount `json:"register" jsonschema:"Price per year of the first term, including any set-up fee"`
	Renew        money.Amount `json:"renew" jsonschema:"Price per year after the first term"`
	Transfer     money.Amount `json:"transfer,omitzero" jsonschema:"Total price of a transfer in; omitted if unknown"`
	MinYears     int          `json:"min_years" jsonschema:"Length of the first term"`
	Total        money.Amount `json:"total" jsonschema:"With basis register: register times min_years, plus renew for each further year. With basis renew: renew times years"`
	Kind         price.Kind   `json:"kind" jsonschema:"list (any standard name under the suffix) or quote (this specific name)"`
	Pricing      Pricing      `json:"pricing" jsonschema:"The name's price tier at this registrar: standard, premium or unknown"`
	Promotion    bool         `json:"promotion,omitzero" jsonschema:"The source marks register as a promotion; many mark none"`
	SteepRenewal bool         `json:"steep_renewal,omitzero" jsonschema:"Renewal costs at least 1.5 times the first year"`
	Tax          price.Tax    `json:"tax" jsonschema:"Sales tax or VAT: excluded, included (at an unknown rate) or unknown"`
	ICANNFee     price.Fee    `json:"icann_fee" jsonschema:"included, added (to the registrar's prices), excluded, none or unknown"`
	URL          string       `json:"url" jsonschema:"Empty if the operator's price file gives none"`
	Source       string       `json:"source" jsonschema:"The origin of the prices"`
	Attribution  string       `json:"attribution,omitempty" jsonschema:"The credit that the source's licence requires"`
	Indirect     bool         `json:"second_hand,omitzero" jsonschema:"The prices come from a third party"`
	AsOf         time.Time    `json:"as_of"`
	Original     Original     `json:"original" jsonschema:"The source's prices per year, before any conversion, added fee or removed tax"`
}

// Original is an offer in its source's currency.
type Original struct {
	Currency   money.Currency `json:"currency"`
	Register   money.Amount   `json:"register"`
	Renew      money.Amount   `json:"renew"`
	Transfer   money.Amount   `json:"transfer,omitzero"`
	Setup      money.Amount   `json:"setup,omitzero" jsonschema:"A one-off fee in addition to register"`
	VATPercent money.Decimal  `json:"vat_percent,omitzero" jsonschema:"The VAT that these amounts include"`
}

// Pricing is the JSON form of price.Tier.
type Pricing string

// The values of Pricing.
const (
	Standard   Pricing = "standard"
	Premium    Pricing = "premium"
	NotForSale Pricing = "not_for_sale"
	Unknown    Pricing = "unknown"
)

var pricingByTier = [...]Pricing{price.TierUnknown: Unknown, price.TierStandard: Standard, price.TierPremium: Premium, price.TierNotForSale: NotForSale}

func buildOutput(input Input, name domain.Name, result availability.Result, query price.Query, comparison price.Comparison) Output {
	output := Output{
		Input: input.Domain, Domain: name.ASCII(), Status: result.Status, Reason: result.Reason, Restriction: result.Restriction,
		CheckedAt: result.CheckedAt.UTC().Truncate(time.Second), Stale: result.Stale, Suggestion: result.Suggestion,
		Pricing: pricingByTier[comparison.Tier], Basis: query.Basis, Currency: query.Currency, Years: query.Years,
		Missing: pricing.ConvertMissing(comparison.Missing),
	}
	if unicode := name.Unicode(); unicode != output.Domain {
		output.Unicode = unicode
	}
	for _, offer := range comparison.Offers {
		if !offer.RatesAsOf.IsZero() {
			output.RatesAsOf = offer.RatesAsOf.Format(time.DateOnly)
		}
		output.Offers = append(output.Offers, newOffer(offer, query.ComputeTotal(offer)))
	}
	return output
}

func newOffer(offer *price.Offer, total money.Amount) Offer {
	return Offer{
		Registrar: offer.Registrar, Register: offer.Register, Renew: offer.Renew, Transfer: offer.Transfer,
		MinYears: offer.MinYears, Total: total, SteepRenewal: offer.Renew.Multiply(2).Compare(offer.Register.Multiply(3)) >= 0,
		Kind: offer.Kind, Pricing: pricingByTier[offer.Tier], Promotion: offer.HasPromotion, Tax: offer.Tax, ICANNFee: offer.Fee,
		URL: offer.URL, Source: offer.Origin, Attribution: offer.Attribution, Indirect: offer.Indirect, AsOf: offer.AsOf.UTC().Truncate(time.Second),
		Original: Original{
			Currency: offer.Original.Register.Currency(), Register: offer.Original.Register, Renew: offer.Original.Renew,
			Transfer: offer.Original.Transfer, Setup: offer.OriginalSetup, VATPercent: offer.OriginalVATPercent,
		},
	}
}
