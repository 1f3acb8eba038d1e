package availability

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/testenv"
)

const (
	capacityPage   = "../../docs/rate-limits.md"
	capacityHeader = "| Suffix | Services, with their budgets | At once | Names a minute | With `namecom` |\n|---|---|---|---|---|\n"

	// namecomNamesPerMinute is the figure in docs/registrar-checks.md.
	namecomNamesPerMinute = 2400
)

// capacitySuffixes has a suffix for each popular registry, and for each host in rates.toml that is in use.
var capacitySuffixes = []string{"com", "org", "dev", "info", "io", "ai", "co", "xyz", "tech", "shop", "de", "co.uk", "nl", "com.au", "dk", "lu", "hk", "it"}

func formatBudget(limit ratelimit.Limit) string {
	text := fmt.Sprintf("%d, then one in %g s", limit.Burst, limit.Interval.Seconds())
	if limit.Volume > 0 {
		text += fmt.Sprintf(", at most %d in %g s", limit.Volume, limit.Window.Seconds())
	}
	return text
}

// computeSustainedInterval returns the mean time between queries at the highest rate that limit allows indefinitely.
func computeSustainedInterval(limit ratelimit.Limit) time.Duration {
	if limit.Volume == 0 {
		return limit.Interval
	}
	return max(limit.Interval, limit.Window/time.Duration(limit.Volume))
}

func TestCapacityTableMatchesBudgets(t *testing.T) {
	checker, table := new(fakeUpstreams).newChecker(Options{}), capacityHeader
	for _, suffix := range capacitySuffixes {
		entry, _ := tlds.Lookup(suffix)
		var budgets []string
		burst, namesPerMinute := 0, 0
		for _, service := range checker.listSpreadServices(checker.listServices(entry), domain.Name{}) {
			limit := checker.buildSchedulerHost(service, domain.Name{}).Limit
			budgets = append(budgets, fmt.Sprintf("`%s`: %s", service.host, formatBudget(limit)))
			burst, namesPerMinute = burst+limit.Burst, namesPerMinute+int(time.Minute/computeSustainedInterval(limit))
		}
		withRegistrar := namesPerMinute + namecomNamesPerMinute
		if suffix == "com" {
			withRegistrar = namesPerMinute // it is not sent to registrars
		}
		table += fmt.Sprintf("| .%s | %s | %d | %d | %d |\n", suffix, strings.Join(budgets, "<br>"), burst, namesPerMinute, withRegistrar)
	}
	page, err := os.ReadFile(capacityPage)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(page), strings.TrimSuffix(capacityHeader, "\n"))
	_, after, _ := strings.Cut(rest, "\n\n")
	testenv.AssertGolden(t, capacityPage, []byte(before+table+"\n"+after))
}
