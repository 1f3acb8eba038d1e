package feed

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/price"
)

// NewSources returns the sources that settings enable, and the Exchange, which is
// nil if disabled. Its errors name flags and never include a credential.
func NewSources(client Client, settings config.Prices) ([]price.Source, price.Exchange, error) {
	defaultSources := []price.Source{NewPorkbun(client), NewCloudflare(client), NewOVH(client), NewINWX(client), NewTLDCost(client)}
	excludedRegistrars, err := listExcludedRegistrars(settings.Off, defaultSources)
	if err != nil {
		return nil, nil, err
	}
	isEnabled := func(id string) bool {
		return !slices.Contains(settings.Off, id) && !slices.Contains(settings.Off, "all")
	}
	sources := slices.DeleteFunc(defaultSources, func(source price.Source) bool { return !isEnabled(source.ID) })

	for _, authenticated := range []struct {
		source      price.Source
		flags       string
		credentials []string
	}{
		{NewNamecheap(client, settings.NamecheapUser, settings.NamecheapKey, settings.NamecheapIP), "--namecheap-user, --namecheap-key and --namecheap-ip",
			[]string{settings.NamecheapUser, settings.NamecheapKey, settings.NamecheapIP}},
		{NewSpaceship(client, settings.SpaceshipKey, settings.SpaceshipSecret), "--spaceship-key and --spaceship-secret", []string{settings.SpaceshipKey, settings.SpaceshipSecret}},
		{NewNameCom(client, settings.NameComUser, settings.NameComToken), "--namecom-user and --namecom-token", []string{settings.NameComUser, settings.NameComToken}},
		{NewGoDaddy(client, settings.GoDaddyToken), "--godaddy-token", []string{settings.GoDaddyToken}},
		{NewDynadot(client, settings.DynadotKey), "--dynadot-key", []string{settings.DynadotKey}},
		{NewNameSilo(client, settings.NameSiloKey), "--namesilo-key", []string{settings.NameSiloKey}},
	} {
		if strings.Join(authenticated.credentials, "") == "" {
			continue
		}
		if slices.Contains(authenticated.credentials, "") {
			return nil, nil, fmt.Errorf("%s requires %s together: set them all, or none", authenticated.source.Registrar, authenticated.flags)
		}
		sources = append(sources, authenticated.source)
	}
	if ip, _ := netip.ParseAddr(settings.NamecheapIP); settings.NamecheapIP != "" && !ip.Is4() {
		return nil, nil, errors.New("--namecheap-ip must be an IPv4 address, such as 203.0.113.7")
	}

	if settings.Vercel || settings.VercelToken != "" {
		sources = append(sources, NewVercel(client, settings.VercelToken))
	}
	if settings.Nazhumi {
		sources = append(sources, NewNazhumi(client))
	}
	for i := range sources {
		sources[i].ExcludedRegistrars = excludedRegistrars
	}
	if !isEnabled(price.RatesID) {
		return sources, nil, nil
	}
	return sources, NewECB(client), nil
}

// listExcludedRegistrars validates the IDs in --prices-off. It returns them with their
// sources' display names, so that no second-hand source brings a disabled registrar back.
func listExcludedRegistrars(disabledIDs []string, defaultSources []price.Source) ([]string, error) {
	knownIDs, excluded := []string{"all", price.RatesID}, slices.Clone(disabledIDs)
	for _, source := range defaultSources {
		knownIDs = append(knownIDs, source.ID)
		if slices.Contains(disabledIDs, source.ID) {
			excluded = append(excluded, source.Registrar)
		}
	}
	for _, id := range tldcostProviders {
		if !slices.Contains(knownIDs, id) {
			knownIDs = append(knownIDs, id)
		}
	}
	for _, id := range disabledIDs {
		if !slices.Contains(knownIDs, id) {
			return nil, fmt.Errorf("--prices-off: %q is not one of %s", id, strings.Join(knownIDs, ", "))
		}
	}
	return slices.DeleteFunc(excluded, func(id string) bool { return id == "all" }), nil
}
