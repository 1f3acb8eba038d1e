package tld

import (
	"slices"
	"strings"
)

// A Policy states who may register which names under a suffix.
type Policy struct {
	Generic         bool     // a gTLD, to which ICANN's fee and reserved names apply
	Closed          bool     // the public cannot register under the suffix
	ThirdLevelOnly  bool     // closes the suffix itself, but not the suffixes under it
	MaxSuffixLabels int      // closes each suffix that has more labels; zero means no limit
	Restriction     string   // eligibility requirement; empty means none
	Reserved        []string // labels that the registry must reserve
	MinYears        int      // minimum registration term; zero means one year

	RestrictsSecondLevelOnly bool // the suffixes under this one do not inherit Restriction
	NeedsSeller              bool // not known to be on sale, unless a price list contains it
	HidesReservations        bool // no service distinguishes a reserved name from an unregistered one
	ReservesCountryNames     bool // applies only if Generic is true

	idn idnRule // overrides the TLD's row of the generated IDN table
}

// icannReservedLabels are reserved in every gTLD (ICANN registry agreement, specification 5).
var icannReservedLabels = []string{"example", "nic", "rdds", "whois", "www"}

// institutionLabels are second-level labels, as in gov.uk, that are closed to the
// public unless a rule for the full suffix sets closed = false.
var institutionLabels = []string{"ac", "edu", "go", "gob", "gouv", "gov", "govt", "gub", "gv", "judiciary", "k12", "lg", "mil", "nhs", "parliament", "police", "sch"}

// newDefaultPolicy returns the policy of a TLD of the given kind, before any rule is applied.
func newDefaultPolicy(kind string) Policy {
	if kind == KindCountry {
		return Policy{}
	}
	return Policy{
		Generic:              true,
		Closed:               kind == KindBrand,
		NeedsSeller:          kind == kindNewGeneric,
		Reserved:             icannReservedLabels,
		ReservesCountryNames: true,
	}
}

// deriveChildPolicy returns the policy inherited by suffix, which prepends one label to p's.
func (p Policy) deriveChildPolicy(suffix string) Policy {
	labels := strings.Split(suffix, ".")
	p.ThirdLevelOnly = false
	if p.RestrictsSecondLevelOnly {
		p.Restriction, p.RestrictsSecondLevelOnly = "", false
	}
	p.Closed = p.Closed || slices.Contains(institutionLabels, labels[0]) || p.MaxSuffixLabels > 0 && len(labels) > p.MaxSuffixLabels
	return p
}

// policyRule holds the [[suffix]] keys that override a [Policy]. Nil fields are inherited.
type policyRule struct {
	Generic         *bool     `toml:"generic"`
	Closed          *bool     `toml:"closed"`
	ThirdLevelOnly  *bool     `toml:"third_level_only"`
	MaxSuffixLabels *int      `toml:"max_suffix_labels"`
	Restriction     *string   `toml:"restriction"`
	Reserved        *[]string `toml:"reserved"`
	MinYears        *int      `toml:"min_years"`

	RestrictsSecondLevelOnly *bool `toml:"restricts_second_level_only"`
	NeedsSeller              *bool `toml:"needs_seller"`
	HidesReservations        *bool `toml:"hides_reservations"`
	ReservesCountryNames     *bool `toml:"reserves_country_names"`

	idnRule
}

func (r *policyRule) applyPolicy(policy *Policy) {
	overrideField(&policy.Generic, r.Generic)
	overrideField(&policy.Closed, r.Closed)
	overrideField(&policy.ThirdLevelOnly, r.ThirdLevelOnly)
	overrideField(&policy.MaxSuffixLabels, r.MaxSuffixLabels)
	overrideField(&policy.Restriction, r.Restriction)
	overrideField(&policy.Reserved, r.Reserved)
	overrideField(&policy.MinYears, r.MinYears)
	overrideField(&policy.RestrictsSecondLevelOnly, r.RestrictsSecondLevelOnly)
	overrideField(&policy.NeedsSeller, r.NeedsSeller)
	overrideField(&policy.HidesReservations, r.HidesReservations)
	overrideField(&policy.ReservesCountryNames, r.ReservesCountryNames)
	policy.idn = r.mergeOver(policy.idn)
}
