package reorder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestBufferWritesInOrderWithBoundedMemory(t *testing.T) {
	const recordCount, missingIndex = 3000, 2000
	var actual, expected []int
	buffer := NewBuffer(recordCount, func(record []byte) error {
		index, err := strconv.Atoi(strings.TrimSpace(string(record)))
		actual = append(actual, index)
		return err
	})
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(recordCount) {
		var record []byte
		if i == missingIndex {
			continue
		} else if i%7 != 0 {
			record, expected = fmt.Appendf(nil, "%10000d", i), append(expected, i)
		}
		if err := buffer.Put(i, record); err != nil || len(buffer.tail) > maxMemoryBytes {
			t.Fatalf("Put(%d) = %v, with %d bytes in memory", i, err, len(buffer.tail))
		}
	}
	if last := actual[len(actual)-1]; last != missingIndex-1 || buffer.file == nil {
		t.Errorf("before Close, the last record is %d and the file is %v", last, buffer.file)
	}
	if slices.Sort(expected); buffer.Close() != nil || !slices.Equal(actual, expected) {
		t.Errorf("wrote %d records, expected %d in order", len(actual), len(expected))
	}
}
