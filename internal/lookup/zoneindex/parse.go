package zoneindex

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/miekg/dns"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/aftermarket"
)

const (
	readBufferSize   = 256 << 10 // also the maximum length of a line
	maxHostLength    = 255
	maxMemoizedHosts = 50_000
	gzipMagic        = "\x1f\x8b"
)

var errNotRecord = errors.New(`expected "OWNER. TTL IN TYPE DATA", as CZDS and "dig AXFR" write; directives and relative names are not supported`)

// A zoneParser reads a zone in transfer format: one fully qualified record per line, with the SOA
// first and last. [dns.ZoneParser] reads every format, but is several times too slow for .com.
type zoneParser struct {
	// onName receives each delegated name, and again if the name's records are not adjacent.
	onName func(asciiName string, class aftermarket.Class) error

	suffix   string // empty before the first SOA
	serial   uint32
	isClosed bool // the latest record is the closing SOA

	name  string // the owner of the latest NS records, not yet passed to onName
	class aftermarket.Class

	classifiedHosts map[string]string // by name server
}

// parseZone reads a plain or gzipped zone to its end.
func (p *zoneParser) parseZone(ctx context.Context, input io.Reader) error {
	text, err := decodeText(input)
	if err != nil {
		return fmt.Errorf("read the start of the zone: %w", err)
	}
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, readBufferSize), readBufferSize)
	scanner.Split(scanWholeLines)
	lineNumber := 0
	for ctx.Err() == nil && scanner.Scan() {
		for line := range strings.Lines(scanner.Text()) {
			lineNumber++
			switch err := p.parseLine(line); {
			case err == nil:
			case strings.HasSuffix(line, "\n"):
				return fmt.Errorf("line %d: %w", lineNumber, err)
			default:
				return fmt.Errorf("the zone is truncated or corrupt in line %d: %w", lineNumber, cmp.Or(scanner.Err(), err))
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(scanner.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d exceeds %d bytes", lineNumber+1, readBufferSize)
	case scanner.Err() != nil:
		return fmt.Errorf("the zone is truncated or corrupt after line %d: %w", lineNumber, scanner.Err())
	case p.suffix == "":
		return errors.New("the zone has no records")
	case !p.isClosed:
		return errors.New("the zone is truncated: its last record is not the closing SOA")
	}
	return p.flushName()
}

// decodeText decompresses input if it is gzipped, and applies its byte order mark.
func decodeText(input io.Reader) (text io.Reader, err error) {
	buffered := bufio.NewReaderSize(input, readBufferSize)
	text = buffered
	if prefix, err := buffered.Peek(len(gzipMagic)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if string(prefix) == gzipMagic {
		if text, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop)), nil
}

// scanWholeLines is a [bufio.SplitFunc] whose token is every complete line, so that many lines share one allocation.
func scanWholeLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if advance = bytes.LastIndexByte(data, '\n') + 1; atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

func (p *zoneParser) parseLine(line string) error {
	owner, rest := cutField(line)
	if owner == "" || owner[0] == ';' {
		return nil
	}
	_, rest = cutField(rest) // the TTL
	class, rest := cutField(rest)
	recordType, rest := cutField(rest)
	data, _ := cutField(rest)
	owner, isQualified := strings.CutSuffix(owner, ".")
	if !isQualified || !strings.EqualFold(class, "in") || recordType == "" {
		return errNotRecord
	}
	p.isClosed = false
	switch {
	case strings.EqualFold(recordType, "soa"):
		return p.parseSOA(owner, line)
	case p.suffix == "":
		return errors.New("the first record is not an SOA")
	case strings.EqualFold(recordType, "ns"):
		return p.addNameServer(owner, data)
	}
	return nil // the owners of glue and NSEC3 records are not delegated
}

func (p *zoneParser) parseSOA(owner, line string) error {
	record, err := dns.NewRR(line)
	soa, ok := record.(*dns.SOA)
	if !ok {
		return fmt.Errorf("invalid SOA record, which must be on one line: %w", err)
	}
	suffix, err := domain.ParseSuffix(owner) // which makes it safe as a file name
	switch {
	case err != nil:
		return fmt.Errorf("the SOA's owner %.70q is not a suffix such as com", owner+".")
	case p.suffix == "":
		p.suffix, p.serial = strings.Clone(suffix), soa.Serial
	case suffix != p.suffix || soa.Serial != p.serial:
		return fmt.Errorf("the SOA of .%s with serial %d does not match the first, of .%s with serial %d", suffix, soa.Serial, p.suffix, p.serial)
	default:
		p.isClosed = true
	}
	return nil
}

// addNameServer ignores an owner that is not exactly one label below the apex.
func (p *zoneParser) addNameServer(owner, nameServer string) error {
	if owner != p.name {
		owner = strings.ToLower(owner)
	}
	if owner != p.name {
		if _, parent, _ := strings.Cut(owner, "."); parent != p.suffix {
			return nil
		}
		if err := p.flushName(); err != nil {
			return err
		}
		p.name, p.class = owner, aftermarket.None
	}
	if host := p.findClassifiedHost(nameServer); host != "" {
		p.class = aftermarket.Merge(p.class, aftermarket.Classify(owner, host))
	}
	return nil
}

// findClassifiedHost returns the normalized nameServer if it can give a name a class, and otherwise "".
// It is memoized, because a few thousand servers account for most records.
func (p *zoneParser) findClassifiedHost(nameServer string) string {
	host, ok := p.classifiedHosts[nameServer]
	if ok || len(nameServer) > maxHostLength {
		return host
	}
	if p.classifiedHosts == nil || len(p.classifiedHosts) == maxMemoizedHosts {
		p.classifiedHosts = map[string]string{}
	}
	nameServer = strings.Clone(nameServer) // a substring would retain a whole read buffer
	if host = strings.ToLower(strings.TrimSuffix(nameServer, ".")); aftermarket.Classify("", host) == aftermarket.None {
		host = ""
	}
	p.classifiedHosts[nameServer] = host
	return host
}

func (p *zoneParser) flushName() error {
	if p.name == "" {
		return nil
	}
	return p.onName(p.name, p.class)
}

// cutField returns the first whitespace-separated field of text, and the text after it.
func cutField(text string) (field, rest string) {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] > ' ' {
		end++
	}
	return text[start:end], text[end:]
}
