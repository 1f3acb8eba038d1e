// Package zonetest generates zones for tests and benchmarks.
package zonetest

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup/zoneindex"
)

// FormatSOA returns the SOA line of suffix.
func FormatSOA(suffix string, serial int64) string {
	return fmt.Sprintf("%s.\t900\tin\tsoa\tns.invalid. hostmaster.invalid. %d 1800 900 604800 900\n", suffix, serial)
}

// FormatZone returns a complete zone. Each delegation is a label, optionally followed by a space and a name server.
func FormatZone(suffix string, serial int64, delegations ...string) string {
	var records strings.Builder
	for _, delegation := range delegations {
		label, nameServer, ok := strings.Cut(delegation, " ")
		if !ok {
			nameServer = "ns.invalid"
		}
		fmt.Fprintf(&records, "%s.%s.\t172800\tin\tns\t%s.\n", label, suffix, nameServer)
	}
	return FormatSOA(suffix, serial) + records.String() + FormatSOA(suffix, serial)
}

// Import imports zone into directory, and fails the test on an error.
func Import(t testing.TB, directory string, zone io.Reader, options zoneindex.ImportOptions) zoneindex.Info {
	t.Helper()
	importer, err := zoneindex.OpenImporter(t.Context(), directory)
	if err != nil {
		t.Fatal(err)
	}
	defer importer.Close()
	info, err := importer.Import(t.Context(), zone, options)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

// AppendSyntheticName appends the name at index of a synthetic .com zone. Each index has a distinct name.
func AppendSyntheticName(buffer []byte, index int) []byte {
	const oddMultiplier = 0x9e3779b97f4a7c15 // so the multiplication is a bijection
	return append(strconv.AppendUint(buffer, uint64(index)*oddMultiplier, 36), ".com"...)
}

var syntheticHosts = []string{"domaincontrol.com", "ns.cloudflare.com", "registrar-servers.com", "googledomains.com", "afternic.com", "dns-parking.com", "wixdns.net"}

// WriteSyntheticZone writes a current zone of nameCount names. Like .com, it has 2.4 lines and about 145 bytes per name.
func WriteSyntheticZone(writer io.Writer, nameCount int) error {
	soa := FormatSOA("com", time.Now().Unix())
	out := bufio.NewWriterSize(writer, 256<<10)
	_, _ = out.WriteString(soa) // every later write returns the error
	var name, lines []byte
	for index := range nameCount {
		name, lines = AppendSyntheticName(name[:0], index), lines[:0]
		for _, server := range []string{"ns1.", "ns2.", "ns3."}[:2+index%3/2] {
			lines = append(append(append(lines, name...), ".\t172800\tin\tns\t"...), server...)
			lines = append(append(lines, syntheticHosts[index%len(syntheticHosts)]...), ".\n"...)
		}
		if index%12 == 0 {
			lines = append(append(lines, name...), ".\t86400\tin\tds\t2371 13 2 5f3b1c9e7a0d4e6f8b2a4c6e8f0a1b3d5f7e9c0b2d4f6a8c1e3b5d7f9a0c2e4b\n"...)
		}
		if _, err := out.Write(lines); err != nil {
			return err
		}
	}
	_, _ = out.WriteString(soa)
	return out.Flush()
}

// StreamSyntheticZone returns the output of [WriteSyntheticZone], which is never stored.
func StreamSyntheticZone(t testing.TB, nameCount int) io.Reader {
	reader, writer := io.Pipe()
	t.Cleanup(func() { reader.Close() })
	go func() { writer.CloseWithError(WriteSyntheticZone(writer, nameCount)) }()
	return reader
}
