// Package zoneindex determines from a local copy of a zone whether a name is delegated.
//
//	index.go     the file format, and lookups in one memory-mapped file
//	set.go       a directory of indexes, which follows replaced files
//	importer.go  replaces an index with that of a zone file, using parse.go, sort.go and serial.go
//
// An index file holds these sections, whose integers are little-endian:
//
//	signature  magic, then formatVersion as a uint32
//	entries    6 bytes per name, in hash order: a 44-bit fingerprint above a 4-bit aftermarket class
//	buckets    a uint32 per bucket, the index of its first entry; then the entry count
//	trailer    see the type
//	checksum   XXH3-64 of the suffix followed by all of the above
//
// A name's hash is its seeded XXH3-64. The high bits select the bucket, and the fingerprint is the bits that follow.
package zoneindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/edsrzf/mmap-go"
	"github.com/zeebo/xxh3"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/aftermarket"
)

// MaxAge is the age of a zone's data beyond which its index is not used.
const MaxAge = 48 * time.Hour

// BatchSize is the number of names beyond which [Set.LookupAll] gains no more speed.
const BatchSize = 16

const (
	fileExtension = ".idx"
	magic         = "NBZONEIX"
	formatVersion = 1

	signatureSize = len(magic) + 4
	entrySize     = 6
	offsetSize    = 4
	trailerSize   = 28
	checksumSize  = 8

	entryMask       = 1<<(8*entrySize) - 1
	fingerprintBits = 8*entrySize - aftermarket.ClassBits
	classMask       = 1<<aftermarket.ClassBits - 1

	meanBucketLength = 256  // at most; the buckets of .com then fit in a processor's cache
	maxBucketLength  = 4096 // bounds a lookup in a file that is overwritten while mapped
)

var errMemoryFault = errors.New("the file was truncated or overwritten while in use")

// A trailer follows the entries, because NameCount is known only after they are deduplicated.
type trailer struct {
	Seed       uint64 // random, so that a collision cannot be prepared and does not recur
	UnixTime   int64
	Serial     uint32
	NameCount  uint32
	BucketBits uint32
}

func (t trailer) buildInfo(suffix string) Info {
	size := signatureSize + int(t.NameCount)*entrySize + (1<<t.BucketBits+1)*offsetSize + trailerSize + checksumSize
	return Info{Suffix: suffix, NameCount: int(t.NameCount), SizeBytes: size, Serial: t.Serial, Time: time.Unix(t.UnixTime, 0).UTC()}
}

// Info describes an index.
type Info struct {
	Suffix    string    // the zone's apex, such as "com"
	NameCount int       // of delegated names
	SizeBytes int       // of the file
	Serial    uint32    // of the zone's SOA record
	Time      time.Time // when the zone's data held
}

// IsExpired reports whether the index is older than [MaxAge] at now.
func (i Info) IsExpired(now time.Time) bool { return now.Sub(i.Time) > MaxAge }

// FormatSummary returns the size and the current age of the index.
func (i Info) FormatSummary() string {
	return fmt.Sprintf("%s names, %s, %.1f hours old", humanize.Comma(int64(i.NameCount)), humanize.Bytes(uint64(i.SizeBytes)), time.Since(i.Time).Hours())
}

// An index is one verified, memory-mapped file. It is unmapped by close, or when it becomes unreachable.
type index struct {
	Info
	seed       uint64
	bucketBits uint32
	entries    []byte // extends to the end of the file, so that every entry can be read as a uint64
	buckets    []byte

	mapping mmap.MMap
	cleanup runtime.Cleanup
}

func buildPath(directory, suffix string) string {
	return filepath.Join(directory, suffix+fileExtension)
}

// openIndex maps the index of suffix, and verifies its checksum.
func openIndex(directory, suffix string) (*index, error) {
	file, err := os.Open(buildPath(directory, suffix))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s is empty or cannot be mapped: %w", file.Name(), err)
	}
	x := &index{mapping: mapping}
	x.cleanup = runtime.AddCleanup(x, func(mapping mmap.MMap) { _ = mapping.Unmap() }, mapping)
	if err := x.decodeSections(suffix); err != nil {
		x.close()
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return x, nil
}

// close unmaps x, which no other goroutine may be using.
func (x *index) close() {
	x.cleanup.Stop()
	_ = x.mapping.Unmap() // fails only for an invalid mapping
}

func (x *index) decodeSections(suffix string) (err error) {
	defer recoverFault(debug.SetPanicOnFault(true), &err)
	data := []byte(x.mapping)
	if len(data) < signatureSize+trailerSize+checksumSize || !bytes.HasPrefix(data, []byte(magic)) {
		return errors.New("the file is truncated, or is not a zone index")
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version != formatVersion {
		return fmt.Errorf("the format version is %d, expected %d", version, formatVersion)
	}
	checksumOffset := len(data) - checksumSize
	checksum := newChecksum(suffix)
	_, _ = checksum.Write(data[:checksumOffset]) // never fails
	if checksum.Sum64() != binary.LittleEndian.Uint64(data[checksumOffset:]) {
		return errors.New("checksum mismatch: the file is truncated, corrupt or renamed")
	}
	var t trailer
	if _, err := binary.Decode(data[checksumOffset-trailerSize:], binary.LittleEndian, &t); err != nil {
		return err
	}
	if x.Info = t.buildInfo(suffix); x.SizeBytes != len(data) {
		return fmt.Errorf("the size is %d bytes, expected %d", len(data), x.SizeBytes)
	}
	x.seed, x.bucketBits, x.entries = t.Seed, t.BucketBits, data[signatureSize:]
	x.buckets = x.entries[x.NameCount*entrySize:]
	return nil
}

func newChecksum(suffix string) *xxh3.Hasher {
	checksum := xxh3.New()
	_, _ = checksum.WriteString(suffix) // never fails
	return checksum
}

// splitHash returns the bucket and the fingerprint of a name's hash.
func splitHash(hash uint64, bucketBits uint32) (bucket int, fingerprint uint64) {
	return int(hash >> (64 - bucketBits)), hash << bucketBits >> (64 - fingerprintBits)
}

// A probe is the state of one name's interpolation search.
type probe struct {
	fingerprint          uint64
	start, end, position int    // entry indexes
	entry                uint64 // at position
}

// findNames sets the match of each of at most [BatchSize] names. Each step runs for all names
// before the next, so that the processor overlaps their cache misses, which dominate in a large index.
func (x *index) findNames(names []domain.Name, matches []Match) (err error) {
	defer recoverFault(debug.SetPanicOnFault(true), &err)
	defer runtime.KeepAlive(x)
	probes := make([]probe, len(names), BatchSize)
	for i, name := range names {
		bucket, fingerprint := splitHash(xxh3.HashStringSeed(name.ASCII(), x.seed), x.bucketBits)
		offsets := x.buckets[bucket*offsetSize:]
		start, end := int(binary.LittleEndian.Uint32(offsets)), int(binary.LittleEndian.Uint32(offsets[offsetSize:]))
		// Fingerprints are uniform, so this estimate is within a few entries.
		probes[i] = probe{fingerprint: fingerprint, start: start, end: end, position: start + int(fingerprint*uint64(end-start)>>fingerprintBits)}
	}
	for i := range probes {
		probes[i].entry = x.readEntry(probes[i].position)
	}
	for i, p := range probes {
		if p.end < p.start || p.end > p.start+maxBucketLength {
			return errMemoryFault
		}
		for ; p.entry>>aftermarket.ClassBits > p.fingerprint && p.position > p.start; p.position-- {
			p.entry = x.readEntry(p.position - 1)
		}
		for ; p.entry>>aftermarket.ClassBits < p.fingerprint && p.position+1 < p.end; p.position++ {
			p.entry = x.readEntry(p.position + 1)
		}
		matches[i] = Match{Outcome: Miss, Time: x.Time}
		if p.position < p.end && p.entry>>aftermarket.ClassBits == p.fingerprint {
			matches[i].Outcome, matches[i].Class = Hit, aftermarket.Class(p.entry&classMask)
		}
	}
	return nil
}

func (x *index) readEntry(entryIndex int) uint64 {
	return binary.LittleEndian.Uint64(x.entries[entryIndex*entrySize:]) & entryMask
}

// recoverFault, when deferred, restores the goroutine's [debug.SetPanicOnFault] setting and converts a
// panic to *err. Reading a mapping beyond the end of a truncated file would otherwise end the process.
func recoverFault(previousSetting bool, err *error) {
	debug.SetPanicOnFault(previousSetting)
	if recover() != nil {
		*err = errMemoryFault
	}
}
