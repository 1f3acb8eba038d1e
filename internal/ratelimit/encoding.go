package ratelimit

import (
	"encoding/binary"
	"slices"
	"time"
)

// headerSize is the size of the two times that start [PausableEncoding].
const headerSize = 16

// maxStoredDelay exceeds any pause or reservation. A later time is corrupt, and would block events indefinitely.
const maxStoredDelay = 365 * 24 * time.Hour

// Encode returns b in [PausableEncoding], followed by trailer, which may be empty.
func (b *Bucket) Encode(trailer []byte) []byte {
	data := binary.BigEndian.AppendUint64(nil, uint64(b.theoreticalArrivalTime.UnixMicro()))
	data = binary.BigEndian.AppendUint64(data, uint64(b.pausedUntil.UnixMicro()))
	if len(b.window) == 0 && len(trailer) == 0 {
		return data
	}
	data = binary.AppendUvarint(data, uint64(len(b.window)))
	var previous int64
	for _, timestamp := range b.window {
		data, previous = binary.AppendUvarint(data, uint64(timestamp-previous)), timestamp
	}
	return append(data, trailer...)
}

// DecodeBucket is the inverse of [Bucket.Encode]. It returns zero values for malformed data.
func DecodeBucket(data []byte) (bucket Bucket, trailer []byte) {
	if len(data) < headerSize {
		return Bucket{}, nil
	}
	bucket.theoreticalArrivalTime = time.UnixMicro(int64(binary.BigEndian.Uint64(data)))
	bucket.pausedUntil = time.UnixMicro(int64(binary.BigEndian.Uint64(data[8:])))
	eventCount, size := binary.Uvarint(data[headerSize:])
	if size < 0 {
		return Bucket{}, nil
	}
	data = data[headerSize+size:]
	var timestamp int64
	for range eventCount {
		delta, size := binary.Uvarint(data)
		if size <= 0 {
			return Bucket{}, nil
		}
		data, timestamp = data[size:], timestamp+int64(delta)
		bucket.window = append(bucket.window, timestamp)
	}
	latest := time.Now().Add(maxStoredDelay)
	if maxTime(bucket.theoreticalArrivalTime, bucket.pausedUntil).After(latest) || timestamp > latest.UnixMicro() || !slices.IsSorted(bucket.window) {
		return Bucket{}, nil
	}
	return bucket, data
}
