package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/lookup"
)

const fixPause = "Queries resume by themselves when the pause ends. If it recurs, set a slower [[host]] rate in --tld-rules, or use --registrar-check."

// A pauseLister returns the current pauses of all registry hosts.
type pauseLister func() ([]scheduler.Pause, error)

// listPauses reads the store that a server with the same flags uses.
func (d Dependencies) listPauses() ([]scheduler.Pause, error) {
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout/2)
	defer cancel()
	budgets := d.Budgets
	if d.Storage.Redis != "" {
		backend, err := d.OpenStore(ctx, slog.New(slog.DiscardHandler))
		if err != nil {
			return nil, err
		}
		defer backend.Close()
		budgets = backend.Counters()
	}
	if budgets == nil {
		return nil, nil
	}
	return scheduler.ListPauses(ctx, budgets)
}

func checkPauses(getPauses pauseLister) Check {
	const check = "Registry pauses"
	return func(context.Context) (findings []Finding) {
		pauses, err := getPauses()
		if err != nil {
			return []Finding{{check, Warning, "cannot read the pauses: " + joinLines(err.Error()), ""}}
		}
		if len(pauses) == 0 {
			return []Finding{{check, OK, "no registry host is paused", ""}}
		}
		for _, pause := range pauses {
			detail := fmt.Sprintf("%s is paused for %v, until %s (cause: %s)",
				pause.Host, time.Until(pause.Until).Round(time.Second), pause.Until.UTC().Format(time.RFC3339), pause.Cause)
			findings = append(findings, Finding{check, Warning, detail, fixPause})
		}
		return findings
	}
}

// isPaused reports whether s must not be probed, because a query during a ban may extend it.
func isPaused(getPauses pauseLister, s service) bool {
	pauses, _ := getPauses() // checkPauses reports the error
	hostName := availability.FormatHostName(lookup.Protocol(strings.ToLower(s.protocol)), s.host)
	return slices.ContainsFunc(pauses, func(pause scheduler.Pause) bool { return pause.Host == hostName })
}
