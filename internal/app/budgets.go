package app

import (
	"errors"
	"log/slog"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/filestore"
)

// openBudgetStore returns the store in which the user's processes share the rate
// limits of upstreams. If no directory is writable, it returns one in process memory.
func openBudgetStore(storage config.Storage, logger *slog.Logger) store.Store {
	var errs []error
	for _, directory := range storage.ListBudgetDirs() {
		budgets, err := filestore.Open(directory)
		if err == nil {
			return budgets
		}
		errs = append(errs, err)
	}
	logger.Warn("no writable directory for registry budgets: they apply to this process only; set --data", "err", errors.Join(errs...))
	return new(store.Memory)
}
