package cli

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/directory"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/quota"
)

func newPlanFlag() cli.Flag {
	return &cli.StringFlag{Name: "plan", Usage: "The account's `PLAN`, or default for that of its group or the default plan."}
}

// assignLimits stores --plan, --per-minute and --per-day for account. An omitted flag changes nothing.
func (e *env) assignLimits(ctx context.Context, cmd *cli.Command, d *directory.Directory, account string) error {
	plan, flags := cmd.String("plan"), e.cfg.AccountLimits
	if _, isDefined := d.Settings.Plans.Limits[plan]; !isDefined && plan != "" && plan != config.DefaultValue {
		return usageErrorf("--plan: %q is not among the plans %q; they come from --plans, here or on the server",
			plan, slices.Sorted(maps.Keys(d.Settings.Plans.Limits)))
	}
	limits := app.ConvertLimits(flags)
	return quota.UpdateAssignment(ctx, d.Records, account, func(a *quota.Assignment) {
		if flags.PerMinute != nil {
			a.PerMinute = limits.PerMinute
		}
		if flags.PerDay != nil {
			a.PerDay = limits.PerDay
		}
		if plan == config.DefaultValue {
			a.Plan = ""
		} else if plan != "" {
			a.Plan = plan
		}
	})
}

// newExpiresFlag returns --expires, whose parsed value [getExpiry] returns. An empty defaultValue means never.
func newExpiresFlag(defaultValue string) cli.Flag {
	return &cli.StringFlag{Name: "expires", Value: defaultValue,
		Usage: "`WHEN` it expires: a duration such as 12h or 90d, a UTC date such as 2030-01-31, or an RFC 3339 time.",
		Validator: func(text string) error {
			_, err := parseExpiry(text, time.Now())
			return err
		}}
}

// getExpiry returns the zero time if --expires is empty.
func getExpiry(cmd *cli.Command) (time.Time, error) {
	if cmd.String("expires") == "" {
		return time.Time{}, nil
	}
	return parseExpiry(cmd.String("expires"), time.Now())
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	var expires time.Time
	if duration, err := time.ParseDuration(text); err == nil {
		expires = now.Add(duration)
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		expires = now.AddDate(0, 0, int(days))
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			expires = t
		}
	}
	if !expires.After(now) {
		return time.Time{}, usageErrorf("%q is not a time in the future; try 12h, 90d or a date such as 2030-01-31", text)
	}
	return expires, nil
}
