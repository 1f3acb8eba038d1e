package zoneindex

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"namebeta-mcp/internal/lookup/aftermarket"
)

const (
	// The temporary files have fixed names, so that an import overwrites those of one that was killed.
	lockFileName  = ".lock"
	spillFileName = ".spill.tmp"
	indexFileName = ".index.tmp"

	lockRetryDelay = 100 * time.Millisecond
	maxNameCount   = 1 << 30

	// A zone is shrunken if it lost more names than both of these allow.
	maxShrinkPercent = 10
	maxShrinkCount   = 3
)

// ErrRegression means that a zone is valid, but worse than the current index. [ImportOptions.Force] overrides it.
var ErrRegression = errors.New("the current index was kept")

// ImportOptions describe the origin of a zone.
type ImportOptions struct {
	// Suffix is the expected apex. Empty means any.
	Suffix string
	// Time is when the zone's data held. Zero means the time in its serial, or else FallbackTime.
	Time, FallbackTime time.Time
	// Force replaces the current index even with a shrunken or expired one.
	Force bool
}

// An Importer writes the indexes in a directory, and excludes every other Importer until it is closed.
type Importer struct {
	directory string
	lock      *flock.Flock
}

// OpenImporter creates directory if necessary, and waits for its lock.
func OpenImporter(ctx context.Context, directory string) (*Importer, error) {
	// The parent may be the data directory, which is private. Replicas may read the indexes as another user.
	if err := cmp.Or(os.MkdirAll(filepath.Dir(filepath.Clean(directory)), 0o700), os.MkdirAll(directory, 0o755)); err != nil {
		return nil, fmt.Errorf("create the zone directory: %w", err)
	}
	lock := flock.New(filepath.Join(directory, lockFileName))
	if _, err := lock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return nil, fmt.Errorf("lock the zone directory: %w", err)
	}
	return &Importer{directory, lock}, nil
}

// Close releases the lock.
func (m *Importer) Close() error { return m.lock.Close() }

// Import streams a plain or gzipped zone into a new index, in bounded memory, and
// atomically replaces the current one. After an error, the current index is unchanged.
func (m *Importer) Import(ctx context.Context, zone io.Reader, options ImportOptions) (Info, error) {
	spillFile, err := os.Create(filepath.Join(m.directory, spillFileName))
	if err != nil {
		return Info{}, err
	}
	defer removeFile(spillFile)
	sorter, seed := &hashSorter{spillFile: spillFile}, rand.Uint64()
	parser := zoneParser{onName: func(asciiName string, class aftermarket.Class) error {
		if sorter.count == maxNameCount {
			return fmt.Errorf("the zone has more than %d names", maxNameCount)
		}
		return sorter.add(xxh3.HashStringSeed(asciiName, seed), class)
	}}
	if err := parser.parseZone(ctx, zone); err != nil {
		return Info{}, err
	}
	now := time.Now()
	zoneTime := cmp.Or(options.Time, parseSerialTime(parser.serial, now), options.FallbackTime)
	switch {
	case options.Suffix != "" && parser.suffix != options.Suffix:
		return Info{}, fmt.Errorf("the zone is that of .%s, expected .%s", parser.suffix, options.Suffix)
	case sorter.count == 0:
		return Info{}, errors.New("the zone delegates no names")
	case zoneTime.IsZero():
		return Info{}, fmt.Errorf("the zone's time is unknown: it has no modification time, and its serial %d is not a date", parser.serial)
	}

	indexFile, err := os.Create(filepath.Join(m.directory, indexFileName))
	if err != nil {
		return Info{}, err
	}
	defer removeFile(indexFile)
	t := trailer{Seed: seed, UnixTime: min(zoneTime.Unix(), now.Unix()), Serial: parser.serial}
	info, err := writeIndex(ctx, indexFile, parser.suffix, t, sorter)
	if err := cmp.Or(err, indexFile.Sync(), indexFile.Close()); err != nil {
		return Info{}, err
	}
	if !options.Force {
		if err := m.checkRegression(info, now); err != nil {
			return Info{}, err
		}
	}
	return info, os.Rename(indexFile.Name(), buildPath(m.directory, info.Suffix))
}

// checkRegression protects the current index only while it is usable, so a zone that has really shrunk is accepted later.
func (m *Importer) checkRegression(next Info, now time.Time) error {
	current, err := openIndex(m.directory, next.Suffix)
	if err != nil {
		return nil //nolint:nilerr // any index is better than an absent or corrupt one
	}
	current.close()
	switch lostCount := current.NameCount - next.NameCount; {
	case current.IsExpired(now):
	case lostCount > max(maxShrinkCount, current.NameCount*maxShrinkPercent/100):
		return fmt.Errorf("the zone of .%s has shrunk from %d to %d names; %w", next.Suffix, current.NameCount, next.NameCount, ErrRegression)
	case next.IsExpired(now):
		return fmt.Errorf("the zone of .%s is from %s, and too old to use; %w", next.Suffix, next.Time.Format(time.RFC3339), ErrRegression)
	}
	return nil
}

// writeIndex writes the sections of an index. It sets the NameCount and BucketBits of t.
func writeIndex(ctx context.Context, file io.Writer, suffix string, t trailer, sorter *hashSorter) (Info, error) {
	checksum := newChecksum(suffix)
	out := bufio.NewWriterSize(io.MultiWriter(file, checksum), chunkSize)
	writeInteger := func(value uint64, size int) {
		_, _ = out.Write(binary.LittleEndian.AppendUint64(out.AvailableBuffer(), value)[:size]) // Flush returns the error
	}
	_, _ = out.WriteString(magic)
	writeInteger(formatVersion, signatureSize-len(magic))

	t.BucketBits = uint32(bits.Len(uint(sorter.count / meanBucketLength)))
	bucketLengths := make([]uint16, 1<<t.BucketBits)
	if err := sorter.visitSorted(ctx, func(hash uint64, class aftermarket.Class) {
		bucket, fingerprint := splitHash(hash, t.BucketBits)
		bucketLengths[bucket]++
		writeInteger(fingerprint<<aftermarket.ClassBits|uint64(class), entrySize)
	}); err != nil {
		return Info{}, err
	}
	for _, length := range bucketLengths {
		writeInteger(uint64(t.NameCount), offsetSize)
		t.NameCount += uint32(length)
	}
	writeInteger(uint64(t.NameCount), offsetSize)

	if err := cmp.Or(binary.Write(out, binary.LittleEndian, t), out.Flush()); err != nil {
		return Info{}, err
	}
	return t.buildInfo(suffix), binary.Write(file, binary.LittleEndian, checksum.Sum64())
}

// removeFile deletes a temporary file, which may already be closed and renamed.
func removeFile(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
