package logging

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"golang.org/x/time/rate"
)

// Each class of sampled records may have a burst of 200, and then one record per second.
const (
	sampleBurst     = 200
	samplePerSecond = 1
)

// A Sampler is a [slog.Handler] that limits the rate of the records that a client can cause
// at no cost: warnings, errors, and requests that were rejected or have no account. It recognizes
// a request by its "status" attribute. The next record of a class has the attribute "suppressed",
// the number of records omitted before it.
type Sampler struct {
	slog.Handler
	classes *sampleClasses
}

// A sampleKey identifies a class. It holds no text, so the number of classes is bounded.
type sampleKey struct {
	callSite uintptr
	status   int64
}

type sampleClass struct {
	limiter         *rate.Limiter
	suppressedCount int
}

type sampleClasses struct {
	mu    sync.Mutex
	byKey map[sampleKey]*sampleClass
}

// NewSampler returns a sampler that passes records to next.
func NewSampler(next slog.Handler) Sampler {
	return Sampler{next, &sampleClasses{byKey: map[sampleKey]*sampleClass{}}}
}

// Handle implements [slog.Handler].
func (s Sampler) Handle(ctx context.Context, record slog.Record) error {
	if key, isSampled := classifyRecord(&record); isSampled {
		suppressedCount, isAllowed := s.classes.admitRecord(key)
		if !isAllowed {
			return nil
		}
		if suppressedCount > 0 {
			record = record.Clone()
			record.AddAttrs(slog.Int("suppressed", suppressedCount))
		}
	}
	return s.Handler.Handle(ctx, record)
}

// WithAttrs implements [slog.Handler].
func (s Sampler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return Sampler{s.Handler.WithAttrs(attrs), s.classes}
}

// WithGroup implements [slog.Handler].
func (s Sampler) WithGroup(name string) slog.Handler {
	return Sampler{s.Handler.WithGroup(name), s.classes}
}

func classifyRecord(record *slog.Record) (key sampleKey, isSampled bool) {
	key.callSite = record.PC
	var hasAccount bool
	for attr := range record.Attrs {
		switch {
		case attr.Key == "status" && attr.Value.Kind() == slog.KindInt64:
			key.status = attr.Value.Int64()
		case attr.Key == "account":
			hasAccount = true
		}
	}
	return key, record.Level >= slog.LevelWarn || key.status >= http.StatusBadRequest || key.status != 0 && !hasAccount
}

func (c *sampleClasses) admitRecord(key sampleKey) (suppressedCount int, isAllowed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	class := c.byKey[key]
	if class == nil {
		class = &sampleClass{limiter: rate.NewLimiter(samplePerSecond, sampleBurst)}
		c.byKey[key] = class
	}
	if !class.limiter.Allow() {
		class.suppressedCount++
		return 0, false
	}
	suppressedCount, class.suppressedCount = class.suppressedCount, 0
	return suppressedCount, true
}
