package zoneindex

import (
	"context"
	"encoding/binary"
	"os"
	"slices"

	"namebeta-mcp/internal/lookup/aftermarket"
)

const (
	partitionBits = 8
	keySize       = 8
	chunkSize     = 128 << 10 // bytes that a partition buffers, so 32 MiB for all
)

// A hashSorter is an external distribution sort. It partitions hashes by their high bits, spills full
// chunks to one file, and then sorts one partition at a time: 5 MiB for a zone of 171 million names.
type hashSorter struct {
	spillFile  *os.File
	spillSize  int64
	count      int // of calls to add
	partitions [1 << partitionBits]partition
}

// A partition holds keys: a hash without its high partitionBits, above a class.
type partition struct {
	buffer       []byte
	chunkOffsets []int64 // in spillFile
}

func (s *hashSorter) add(hash uint64, class aftermarket.Class) error {
	s.count++
	p := &s.partitions[hash>>(64-partitionBits)]
	if p.buffer = binary.LittleEndian.AppendUint64(p.buffer, hash<<partitionBits|uint64(class)); len(p.buffer) < chunkSize {
		return nil
	}
	_, err := s.spillFile.Write(p.buffer)
	p.buffer, p.chunkOffsets = p.buffer[:0], append(p.chunkOffsets, s.spillSize)
	s.spillSize += chunkSize
	return err
}

// visitSorted calls visit for each distinct hash, in ascending order, with its merged classes.
func (s *hashSorter) visitSorted(ctx context.Context, visit func(hash uint64, class aftermarket.Class)) error {
	var keys []uint64
	chunk := make([]byte, chunkSize)
	for prefix, p := range &s.partitions {
		if err := ctx.Err(); err != nil {
			return err
		}
		keys = appendKeys(keys[:0], p.buffer)
		for _, offset := range p.chunkOffsets {
			if _, err := s.spillFile.ReadAt(chunk, offset); err != nil {
				return err
			}
			keys = appendKeys(keys, chunk)
		}
		slices.Sort(keys)
		class := aftermarket.None
		for i, key := range keys {
			class = aftermarket.Merge(class, aftermarket.Class(key&classMask))
			if i+1 == len(keys) || keys[i+1]>>partitionBits != key>>partitionBits {
				visit(uint64(prefix)<<(64-partitionBits)|key>>partitionBits, class)
				class = aftermarket.None
			}
		}
	}
	return nil
}

func appendKeys(keys []uint64, encoded []byte) []uint64 {
	for key := range slices.Chunk(encoded, keySize) {
		keys = append(keys, binary.LittleEndian.Uint64(key))
	}
	return keys
}
