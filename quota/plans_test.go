package quota_test

import (
	"testing"

	"namebeta-mcp/quota"
)

func TestResolveLimitsAppliesPrecedence(t *testing.T) {
	plans := quota.Plans{Default: "free", Limits: map[string]quota.Limits{"free": {PerDay: 10}, "staff": {PerDay: 20}, "pro": {PerMinute: 9, PerDay: 30}}}
	for _, tc := range []struct {
		assignment quota.Assignment
		plan       string
		limits     quota.Limits
	}{
		{quota.Assignment{}, "free", quota.Limits{PerMinute: 5, PerDay: 10}},
		{quota.Assignment{GroupPlan: "staff"}, "staff", quota.Limits{PerMinute: 5, PerDay: 20}},
		{quota.Assignment{Plan: "pro", GroupPlan: "staff"}, "pro", quota.Limits{PerMinute: 9, PerDay: 30}},
		{quota.Assignment{Plan: "pro", PerDay: quota.Blocked}, "pro", quota.Limits{PerMinute: 9, PerDay: quota.Blocked}},
		{quota.Assignment{Plan: "removed"}, "free", quota.Limits{PerMinute: 5, PerDay: 10}},
	} {
		if plan, limits := plans.ResolveLimits(tc.assignment, quota.Limits{PerMinute: 5}); plan != tc.plan || limits != tc.limits {
			t.Errorf("ResolveLimits(%+v) = %q, %v; expected %q, %v", tc.assignment, plan, limits, tc.plan, tc.limits)
		}
	}
}
