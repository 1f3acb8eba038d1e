package feed

import (
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
)

// listASCIINames returns the name of each request.
func listASCIINames(requests []price.QuoteRequest) []string {
	names := make([]string, len(requests))
	for i, request := range requests {
		names[i] = request.Name.ASCII()
	}
	return names
}

// A batchItem is one name's part of the response to a batch call.
type batchItem interface {
	getName() string // in ASCII or Unicode
	toQuote(request price.QuoteRequest) price.Quote
}

// matchQuotes returns the quote for each request, matched by name and never by
// position. A name that items omit or repeat gets the zero Quote. It returns
// errUnexpectedFormat if items include none of the names.
func matchQuotes[T batchItem](requests []price.QuoteRequest, items []T) ([]price.Quote, error) {
	itemsByName := map[string][]T{}
	for _, item := range items {
		if ascii, err := domain.ParseHost(item.getName()); err == nil {
			itemsByName[ascii] = append(itemsByName[ascii], item)
		}
	}
	quotes, err := make([]price.Quote, len(requests)), errUnexpectedFormat
	for i, request := range requests {
		if matches := itemsByName[request.Name.ASCII()]; len(matches) == 1 {
			quotes[i], err = matches[0].toQuote(request), nil
		}
	}
	return quotes, err
}
