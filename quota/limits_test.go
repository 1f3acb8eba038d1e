package quota

import (
	"context"
	"strings"
	"testing"

	"namebeta-mcp/internal/store"
)

func TestErrorSuggestsRetryOnlyIfCallCanFit(t *testing.T) {
	const permanentSuffix = "Try again once the operator has raised the limit."
	for limits, expected := range map[Limits]string{
		{PerMinute: Blocked}: permanentSuffix,
		{PerDay: Blocked}:    permanentSuffix,
		{PerDay: 2}:          permanentSuffix,
		{PerDay: 3}:          "Try again in ",
		{PerMinute: 1}:       "Try again in ",
	} {
		limiter := NewLimiter(new(store.Memory), new(store.Memory), Options{Defaults: limits})
		var err error
		for err == nil {
			_, err = limiter.ReserveQuota(context.Background(), "a", 3) // a call that completes immediately
		}
		if !strings.Contains(err.Error(), expected) {
			t.Errorf("under %+v the error is %q, expected %q", limits, err, expected)
		}
	}
}

func TestLimitString(t *testing.T) {
	for limit, expected := range map[Limit]string{0: "default", Unlimited: "unlimited", Blocked: "0", 60: "60"} {
		if got := limit.String(); got != expected {
			t.Errorf("Limit(%d).String() = %q, expected %q", int64(limit), got, expected)
		}
	}
}
