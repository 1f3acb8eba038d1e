package errors_test

import (
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
)

func TestFrom(t *testing.T) {
	catalogued := nberrors.New(nberrors.InvalidDomain, "")
	if actual := nberrors.From(fmt.Errorf("checking: %w", catalogued)); actual != catalogued || actual.Error() != "Invalid domain format" {
		t.Errorf("From(a wrapped error) = %v, expected the error itself", actual)
	}
	actual := nberrors.From(io.EOF)
	if !nberrors.Is(actual, nberrors.Internal) || actual.Error() != "Internal error" || !errors.Is(actual, io.EOF) {
		t.Errorf("From(io.EOF) = %#v, expected Internal with a message that omits the cause", actual)
	}
	if nberrors.From(nil) != nil {
		t.Error("From(nil) is not nil")
	}
}

func TestRetryAfterRoundsUp(t *testing.T) {
	for retryAfter, expected := range map[time.Duration]int{-time.Hour: 0, 0: 0, 1: 1, time.Second: 1, time.Second + 1: 2} {
		e := nberrors.Error{Reason: nberrors.QuotaExceeded, RetryAfter: retryAfter}
		if actual := e.Detail().RetryAfterSeconds; actual != expected {
			t.Errorf("RetryAfter %v is %d seconds, expected %d", retryAfter, actual, expected)
		}
	}
}

func TestCatalogueUsesOnlyPermittedCodes(t *testing.T) {
	seen := map[nberrors.Reason]bool{}
	for _, e := range nberrors.Catalogue() {
		if seen[e.Reason] || e.Text == "" || e.Condition == "" || e.Remediation == "" || e.Modern.Status == 0 {
			t.Errorf("%s is duplicated or incomplete", e.Reason)
		}
		seen[e.Reason] = true
		if c := e.Modern.Code; -32019 <= c && c <= -32000 {
			t.Errorf("%s has the retired code %d in a modern response", e.Reason, c)
		}
		for _, c := range []int{e.Legacy.Code, e.Modern.Code} {
			if c == -32002 || -32099 <= c && c < -32022 {
				t.Errorf("%s has the forbidden code %d", e.Reason, c)
			}
		}
	}
}
