package feed_test

import (
	"strings"
	"testing"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/price/feed"
)

func TestNewSourcesAppliesSettings(t *testing.T) {
	off := []string{"all"}
	for _, tt := range []struct {
		settings config.Prices
		expected string
	}{
		{config.Prices{}, "porkbun cloudflare ovh inwx tldcost ecb"},
		{config.Prices{Off: []string{"ovh", "ecb"}}, "porkbun cloudflare inwx tldcost"},
		{config.Prices{Off: off}, ""},
		{config.Prices{Off: off, Vercel: true, Nazhumi: true}, "vercel nazhumi"},
		{config.Prices{
			Off: off, NamecheapUser: "u", NamecheapKey: "k", NamecheapIP: "203.0.113.7", SpaceshipKey: "k", SpaceshipSecret: "s",
			NameComUser: "u", NameComToken: "t", GoDaddyToken: "t", DynadotKey: "k", NameSiloKey: "k", VercelToken: "t",
		}, "namecheap spaceship namecom godaddy dynadot namesilo vercel"},
		{config.Prices{Off: []string{"pork"}}, `--prices-off: "pork" is not one of all, ecb, porkbun, cloudflare, ovh, inwx, tldcost, alfahosting, all-inkl, aws-route53, checkdomain, ` +
			"chnet-domains, contabo, domainfactory, dynadot, hetzner, host-europe, ionos, netcup, one-com, strato, united-domains"},
		{config.Prices{SpaceshipSecret: secret}, "Spaceship requires --spaceship-key and --spaceship-secret together: set them all, or none"},
		{config.Prices{NameComUser: "u"}, "Name.com requires --namecom-user and --namecom-token together: set them all, or none"},
		{config.Prices{NamecheapUser: "u", NamecheapKey: secret}, "Namecheap requires --namecheap-user, --namecheap-key and --namecheap-ip together: set them all, or none"},
		{config.Prices{NamecheapUser: "u", NamecheapKey: "k", NamecheapIP: "2001:db8::1"}, "--namecheap-ip must be an IPv4 address, such as 203.0.113.7"},
	} {
		sources, exchange, err := feed.NewSources(feed.Client{}, tt.settings)
		var actual []string
		for _, source := range sources {
			actual = append(actual, source.ID)
		}
		if exchange != nil {
			actual = append(actual, "ecb")
		}
		if err != nil {
			actual = append(actual, err.Error())
		}
		assertEqual(t, strings.Join(actual, " "), tt.expected)
	}
}

func TestDefaultSourcesHaveNoQuoter(t *testing.T) {
	sources, _, err := feed.NewSources(feed.Client{}, config.Prices{})
	if err != nil || len(sources) == 0 {
		t.Fatalf("%d sources, %v", len(sources), err)
	}
	for _, source := range sources {
		if source.Quoter != nil || source.BatchChecker != nil {
			t.Errorf("%s has a Quoter, which would disclose names", source.ID)
		}
	}
}
