package app

import (
	"cmp"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/quota"
)

// ConvertLimits returns limits in quota's representation, where an unset limit is zero.
func ConvertLimits(limits config.Limits) quota.Limits {
	return quota.Limits{PerMinute: convertLimit(limits.PerMinute), PerDay: convertLimit(limits.PerDay)}
}

// ConvertPlans returns plans in quota's representation.
func ConvertPlans(plans config.Plans) quota.Plans {
	converted := quota.Plans{Limits: map[string]quota.Limits{}, Default: plans.Default, Groups: plans.Groups}
	for name, limits := range plans.Limits {
		converted.Limits[name] = ConvertLimits(limits)
	}
	return converted
}

func convertLimit(limit *config.Limit) quota.Limit {
	switch {
	case limit == nil || limit.IsDefault:
		return 0
	case limit.Unlimited:
		return quota.Unlimited
	}
	return cmp.Or(quota.Limit(limit.Calls), quota.Blocked)
}
