package httpx

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"
)

// ParseRetryAfter returns the delay in header's Retry-After, which is a number of
// seconds or a date (RFC 9110, section 10.2.3), capped at maxDelay. It returns
// zero if the value is absent, invalid or in the past.
func ParseRetryAfter(header http.Header, maxDelay time.Duration) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxDelay)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), maxDelay)
	}
	return 0
}

// SetRetryAfter sets header's Retry-After to delay, rounded up to whole seconds.
func SetRetryAfter(header http.Header, delay time.Duration) {
	header.Set("Retry-After", strconv.Itoa(int(math.Ceil(delay.Seconds()))))
}
