// Package domaintest creates domain names for tests.
package domaintest

import (
	"testing"

	"namebeta-mcp/internal/domain"
)

// MustParse returns the name that [domain.Parse] finds in input, and ends the test if input is invalid.
func MustParse(t testing.TB, input string) domain.Name {
	t.Helper()
	name, err := domain.Parse(input)
	if err != nil {
		t.Fatal(err)
	}
	return name
}
