package e2e

import (
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"
)

func TestCheckSplitsArgumentsAndAppliesPolicy(t *testing.T) {
	t.Parallel()
	env := newEnvironment(t)

	text := env.runCommand(t, "check", "--json", "taken-shop.com, kettlory.com", "test.dev", "kettlorix.com.uk", "www.kettlory.pg")

	var output struct {
		Results []struct {
			Domain     string `json:"domain"`
			Status     string `json:"status"`
			Suggestion string `json:"suggestion"`
		} `json:"results"`
	}
	if err := json.Unmarshal([]byte(text), &output); err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, row := range output.Results {
		actual = append(actual, strings.TrimSpace(row.Domain+" "+row.Status+" "+row.Suggestion))
	}
	expected := []string{
		"taken-shop.com taken", "kettlory.com available", "test.dev unconfirmed",
		"invalid kettlorix.co.uk", "www.kettlory.pg unconfirmed kettlory.com.pg",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("rows = %q, expected %q", actual, expected)
	}
}

func TestEveryCommandRejectsSeveralNamesInOneInput(t *testing.T) {
	t.Parallel()
	env := newEnvironment(t)
	for _, command := range []string{"prices", "whois", "dns", "search"} {
		exitCode, output := env.runFailingCommand(t, command, "google.com, bing.com")
		if exitCode != 2 || !strings.Contains(output, "Invalid domain format: the input holds several names") {
			t.Errorf("%s exited %d with %q, expected 2 and the cause", command, exitCode, output)
		}
	}
}
