package suite

import (
	"fmt"
	"slices"
	"strings"

	"namebeta-mcp/internal/sandbox/report"
)

// A Baseline is a set of expected failures. An entry is SCENARIO, which covers any failure of that
// scenario, or SCENARIO:CHECK.
type Baseline map[string]bool

// ParseBaseline parses one entry per line. "#" starts a comment. scenarios are the valid names.
func ParseBaseline(text string, scenarios []string) (Baseline, error) {
	baseline := Baseline{}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		entry := strings.TrimSpace(line)
		switch scenario, check, hasCheck := strings.Cut(entry, ":"); {
		case entry == "":
		case !slices.Contains(scenarios, scenario):
			return nil, fmt.Errorf("line %d: %q is not a scenario; write one SCENARIO or SCENARIO:CHECK per line, in UTF-8", i+1, scenario)
		case hasCheck && !report.IsCheckID(check):
			return nil, fmt.Errorf("line %d: %q is not the id of a check", i+1, check)
		default:
			baseline[entry] = true
		}
	}
	return baseline, nil
}

func (b Baseline) classifyResult(r Result) Outcome {
	switch isPassed := r.Result == report.Passed && r.ClientError == ""; {
	case isPassed && b.mentionsScenario(r.Scenario):
		return UnexpectedPass
	case isPassed:
		return Pass
	case b[r.Scenario], r.ClientError == "" && b.coversChecks(r.Report):
		return ExpectedFailure
	}
	return Failure
}

func (b Baseline) mentionsScenario(name string) bool {
	for entry := range b {
		if scenario, _, _ := strings.Cut(entry, ":"); scenario == name {
			return true
		}
	}
	return false
}

// coversChecks reports whether b lists every cause of the result of r.
func (b Baseline) coversChecks(r report.Report) bool {
	causes := r.ListCauses()
	return len(causes) > 0 && !slices.ContainsFunc(causes, func(c report.Check) bool { return !b[r.Scenario+":"+string(c.ID)] })
}
