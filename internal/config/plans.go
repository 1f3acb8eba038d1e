package config

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/BurntSushi/toml"
	"github.com/urfave/cli/v3"
)

// DefaultValue in place of a limit or a plan removes that of the account.
const DefaultValue = "default"

// Plans is the content of the plans file. The zero value has no plans.
type Plans struct {
	Default    string            `toml:"default"`
	Limits     map[string]Limits `toml:"plans"`
	GroupClaim string            `toml:"group_claim"`
	Groups     []GroupPlan       `toml:"groups"` // the first match applies
}

// A GroupPlan gives a plan to the members of a group at the login provider.
type GroupPlan struct {
	Group string `toml:"group"`
	Plan  string `toml:"plan"`
}

var planNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

func (p *Plans) flags() []cli.Flag {
	return []cli.Flag{parseInto(p, readPlans, &cli.StringFlag{Name: "plans", Category: accountCategory, TakesFile: true,
		Usage: "TOML `FILE` of named limits, the default plan, and the plans of groups."})}
}

func readPlans(path string) (Plans, error) {
	var plans Plans
	metadata, err := toml.DecodeFile(path, &plans)
	if err != nil {
		return Plans{}, err
	}
	if unknownKeys := metadata.Undecoded(); len(unknownKeys) > 0 {
		return Plans{}, fmt.Errorf("unknown key %q", unknownKeys[0])
	}
	if len(plans.Groups) > 0 {
		plans.GroupClaim = cmp.Or(plans.GroupClaim, "groups")
	}
	return plans, plans.validate()
}

func (p Plans) validate() error {
	for name := range p.Limits {
		if name == DefaultValue || !planNamePattern.MatchString(name) {
			return fmt.Errorf("%q is not a plan name: use letters, digits and . _ -, and not %q", name, DefaultValue)
		}
	}
	if _, ok := p.Limits[p.Default]; !ok && p.Default != "" {
		return fmt.Errorf("the default plan %q has no [plans.%s] table", p.Default, p.Default)
	}
	for i, entry := range p.Groups {
		if _, ok := p.Limits[entry.Plan]; !ok || entry.Group == "" {
			return fmt.Errorf("[[groups]] entry %d needs a group and a defined plan; it has %q and %q", i+1, entry.Group, entry.Plan)
		}
	}
	return nil
}
