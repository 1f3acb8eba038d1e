package availability

import (
	"context"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
)

// saleRecordTimeout is short because the query goes to the name's own servers, which may be down.
const saleRecordTimeout = time.Second

// LookupListing returns the aftermarket listing of name, whose result the caller already has,
// or nil. For a [Taken] name it queries the _for-sale records, and ignores that query's failure.
func (c *Checker) LookupListing(ctx context.Context, name domain.Name, result Result) *aftermarket.Listing {
	if result.Status != Taken || result.Phase != "" { // a name on hold or being deleted is absent from DNS
		return result.Aftermarket.BuildListing(name)
	}
	records, _ := c.querySaleRecords(ctx, name)
	return aftermarket.ParseRecords(name, result.Aftermarket, records)
}

func (c *Checker) querySaleRecords(ctx context.Context, name domain.Name) (_ []string, err error) {
	defer c.recoverPanic(&err)
	ctx, cancel := context.WithTimeout(ctx, saleRecordTimeout)
	defer cancel()
	return c.sources.DNS.LookupTXT(ctx, aftermarket.RecordPrefix+name.ASCII())
}

// classifyRecord returns the aftermarket class of a registry's record.
func classifyRecord(name domain.Name, record *lookup.Record) aftermarket.Class {
	class := aftermarket.Classify(name.ASCII(), record.NameServers...)
	if record.Phase != "" && class != aftermarket.Expired {
		return aftermarket.None // a name on hold or being deleted keeps its servers, but cannot be sold
	}
	return class
}
