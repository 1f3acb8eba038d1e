package availability

import (
	"strings"
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
)

func TestJoinFailuresNamesFailedHosts(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		upstreams.override(lookup.RDAP, "", 0, &lookup.Error{Kind: lookup.Throttled, RetryAfter: time.Minute})
		result := upstreams.newChecker(Options{}).Check(t.Context(), domaintest.MustParse(t, "free-shop.dev"), CheckOptions{})
		err := nberrors.From(JoinFailures(result))
		if err.Reason != nberrors.LookupFailed || err.RetryAfter != time.Minute ||
			!strings.Contains(err.Message, "pubapi.registry.google") || !strings.Contains(err.Message, "try again") {
			t.Errorf("JoinFailures = %+v", err)
		}
		if err := JoinFailures(result, Result{Status: Taken}); err != nil {
			t.Errorf("JoinFailures with one Taken result = %v, expected nil", err)
		}
	})
}

func TestEveryErrorKindHasReason(t *testing.T) {
	for _, errorKind := range []lookup.ErrorKind{lookup.Timeout, lookup.Unreachable, lookup.Throttled, lookup.Refused, lookup.Unreadable, errorKindBusy, errCanaryFailed.Kind} {
		if Reason("registry_"+errorKind).Explain() == "" {
			t.Errorf("error kind %s has no reason", errorKind)
		}
	}
}
