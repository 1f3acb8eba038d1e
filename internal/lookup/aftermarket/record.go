package aftermarket

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"namebeta-mcp/internal/domain"
)

// RecordPrefix is prepended to a name to form the owner of its _for-sale TXT records (RFC 10023).
const RecordPrefix = "_for-sale."

// versionTag is case-sensitive. It distinguishes a _for-sale record from a wildcard TXT record.
const versionTag = "v=FORSALE1;"

// The patterns are stricter than the RFC's grammar, so that a record cannot carry free text.
var (
	pricePattern = regexp.MustCompile(`^([A-Z]{3,4})([0-9]{1,12}(?:\.[0-9]{1,10})?)$`)
	hostPattern  = regexp.MustCompile(`^(?:[a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9-]+$`)
)

const maxHostLength = 100

// ParseRecords returns the listing of name, given its class and the raw text of its _for-sale
// records. The records are untrusted: only a price and the host name of a link are kept.
// The result does not depend on their order, and is nil if nothing is known.
func ParseRecords(name domain.Name, class Class, records []string) *Listing {
	var (
		isForSale      bool
		host, currency string
		price          float64
	)
	for _, record := range slices.Sorted(slices.Values(records)) {
		content, ok := strings.CutPrefix(record, versionTag)
		if !ok {
			continue
		}
		isForSale = true // even if content is empty or unknown
		// A record holds at most one tag, whose value extends to the end of the record.
		switch tag, value, _ := strings.Cut(strings.TrimSpace(content), "="); {
		case tag == "fval" && currency == "":
			price, currency = parsePrice(value)
		case tag == "furi" && host == "":
			host = parseLinkHost(value)
		}
	}
	listing := class.BuildListing(name)
	if !isForSale {
		return listing
	}
	if listing == nil || listing.Status != StatusForSale {
		if listing = matchHost(classByWebsite, host).BuildListing(name); listing == nil {
			listing = &Listing{Status: StatusForSale, Marketplace: host}
		}
	}
	listing.Price, listing.Currency = price, currency
	return listing
}

// parsePrice parses a value such as "EUR999". It returns zero values unless the amount is positive.
func parsePrice(value string) (price float64, currency string) {
	match := pricePattern.FindStringSubmatch(value)
	if match == nil {
		return 0, ""
	}
	if price, _ = strconv.ParseFloat(match[2], 64); price == 0 {
		return 0, ""
	}
	return price, match[1]
}

// parseLinkHost returns the ASCII host name of an HTTP or HTTPS URL, or "".
func parseLinkHost(value string) string {
	link, err := url.Parse(value)
	if err != nil || link.Scheme != "https" && link.Scheme != "http" {
		return ""
	}
	host, err := domain.ParseSuffix(link.Hostname()) // unlike ParseHost, it drops no characters
	if err != nil || len(host) > maxHostLength || !hostPattern.MatchString(host) {
		return ""
	}
	return host
}
