package app

import (
	"fmt"
	"slices"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/price"
)

// validateRegistrarChecks returns an error if a registrar in ids is not among sources.
func validateRegistrarChecks(ids []string, sources []price.Source) error {
	for _, id := range ids {
		if !slices.ContainsFunc(sources, func(source price.Source) bool { return source.ID == id && source.BatchChecker != nil }) {
			return fmt.Errorf("--registrar-check %s requires %s", id, config.RegistrarCheckFlags[id])
		}
	}
	return nil
}

// quotesNames reports whether source can tell that a name is premium.
func quotesNames(source price.Source) bool { return source.Quoter != nil || source.BatchChecker != nil }
