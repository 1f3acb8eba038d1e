package aftermarket

import (
	"strconv"
	"strings"

	"namebeta-mcp/internal/domain"
)

// A Status is the aftermarket state of a registered name.
type Status string

// The statuses.
const (
	StatusForSale Status = "for_sale"
	StatusParked  Status = "parked"
	StatusExpired Status = "expired"
)

// A Listing is the aftermarket field of a tool's result.
type Listing struct {
	Status      Status  `json:"status" jsonschema:"for_sale, parked or expired."`
	Marketplace string  `json:"marketplace,omitempty" jsonschema:"A known marketplace, or the host name of the seller's unverified link."`
	URL         string  `json:"url,omitempty" jsonschema:"The listing at a known marketplace."`
	Price       float64 `json:"price,omitzero" jsonschema:"The seller's asking price, which is not binding."`
	Currency    string  `json:"currency,omitempty"`
}

// BuildListing returns the listing of name, or nil for [None] and for an unknown class.
func (c Class) BuildListing(name domain.Name) *Listing {
	switch operator, ok := operators[c]; {
	case !ok:
		return nil
	case c == Parked:
		return &Listing{Status: StatusParked}
	case c == Expired:
		return &Listing{Status: StatusExpired}
	default:
		label := name.ASCII() // a bare label identifies only a .com name
		if name.Suffix() == "com" {
			label = name.Label()
		}
		url := strings.Replace(strings.Replace(operator.urlTemplate, "{domain}", name.ASCII(), 1), "{label}", label, 1)
		return &Listing{Status: StatusForSale, Marketplace: operator.marketplace, URL: url}
	}
}

// FormatNote describes the listing as a phrase in lower case. It returns "" if l is nil.
func (l *Listing) FormatNote() string {
	switch {
	case l == nil:
		return ""
	case l.Status == StatusParked:
		return "parked"
	case l.Status == StatusExpired:
		return "expired, and its holder may still renew it"
	}
	note := "for sale"
	if l.Marketplace != "" {
		note += " at " + l.Marketplace
	}
	if l.Currency != "" {
		note += ", asking " + strconv.FormatFloat(l.Price, 'f', -1, 64) + " " + l.Currency
	}
	if l.URL != "" {
		note += ": " + l.URL
	}
	return note
}
