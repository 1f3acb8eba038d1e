package lookupdns

import (
	"net/netip"
	"slices"
	"strings"

	"namebeta-mcp/internal/lookup/dns"
)

// The records of one type may fill this many characters, because a zone's owner controls their
// size and a model reads them all. Each type has its own limit, so that none displaces another.
const (
	maxTXTLength   = 6000
	maxOtherLength = 1200

	recordOverhead = 20 // of a record's TTL, type and separators
)

// omitOversizedRecords removes the whole records that exceed their type's limit, and counts them.
func (out *Output) omitOversizedRecords() {
	lengthByType := map[string]int{}
	fits := func(record dns.Record) bool {
		maxLength, length := maxOtherLength, len(record.Name)+len(record.Value)+recordOverhead
		if record.Type == "TXT" {
			maxLength = maxTXTLength
		}
		if lengthByType[record.Type]+length > maxLength {
			return false
		}
		lengthByType[record.Type] += length
		return true
	}
	// Policies such as SPF and DMARC take precedence over verification tokens.
	isKept := make(map[dns.Record]bool, len(out.Records))
	for _, isPolicyPass := range []bool{true, false} {
		for _, record := range out.Records {
			if strings.HasPrefix(record.Value, `"v=`) == isPolicyPass {
				isKept[record] = fits(record)
			}
		}
	}
	out.Omitted = out.deleteRecords(func(record dns.Record) bool { return !isKept[record] })
}

// sharedAddressSpace is used by carrier-grade NAT and by VPNs (RFC 6598).
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// withholdPrivateAddresses removes the address records that are not globally routable, and counts them.
func (out *Output) withholdPrivateAddresses() {
	out.Withheld = out.deleteRecords(func(record dns.Record) bool {
		if record.Type != "A" && record.Type != "AAAA" {
			return false
		}
		address, _ := netip.ParseAddr(record.Value) // the zero Addr is not global
		address = address.Unmap()
		return !address.IsGlobalUnicast() || address.IsPrivate() || sharedAddressSpace.Contains(address)
	})
}

func (out *Output) deleteRecords(shouldDelete func(dns.Record) bool) (deletedCount int) {
	recordCount := len(out.Records)
	out.Records = slices.DeleteFunc(out.Records, shouldDelete)
	return recordCount - len(out.Records)
}
