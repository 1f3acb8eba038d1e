package config

import "github.com/urfave/cli/v3"

// Prices selects the price sources. A source that needs credentials is enabled by them.
type Prices struct {
	// Off names the default sources and the second-hand registrars to disable, or holds "all".
	Off []string

	// FilePath is a CSV file of the operator's own prices. Empty means none.
	FilePath string

	Vercel      bool
	VercelToken string
	Nazhumi     bool

	NamecheapUser, NamecheapKey, NamecheapIP string
	SpaceshipKey, SpaceshipSecret            string
	NameComUser, NameComToken                string
	GoDaddyToken                             string
	DynadotKey                               string
	NameSiloKey                              string
}

func (p *Prices) flags() []cli.Flag {
	const category = "Prices"
	newStringFlag := func(name string, target *string, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Destination: target, Category: category, Usage: usage}
	}
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "prices-off", Destination: &p.Off, Category: category,
			Usage: "Default price sources to disable: porkbun, cloudflare, ovh, inwx, tldcost, ecb (the exchange rates) or all; or a registrar that tldcost covers, such as strato."},
		&cli.StringFlag{Name: "price-file", Destination: &p.FilePath, Category: category, TakesFile: true,
			Usage: "A CSV file of your own registrar's or negotiated prices, with the columns registrar, tld, register, renew and currency."},
		&cli.BoolFlag{Name: "vercel", Destination: &p.Vercel, Category: category,
			Usage: "Request quotes from Vercel, which receives each compared name and is subject to its terms on hosted use."},
		newStringFlag("vercel-token", &p.VercelToken, "A Vercel access token, which is optional and also enables Vercel."),
		&cli.BoolFlag{Name: "nazhumi", Destination: &p.Nazhumi, Category: category,
			Usage: "Add second-hand prices from nazhumi.com, which receives the suffix of each compared name."},
		newStringFlag("namecheap-user", &p.NamecheapUser, "The Namecheap account's user name, given with its key and address."),
		newStringFlag("namecheap-key", &p.NamecheapKey, "A Namecheap API key, for its price list and premium quotes."),
		newStringFlag("namecheap-ip", &p.NamecheapIP, "This machine's public IPv4 address, as allow-listed at Namecheap."),
		newStringFlag("spaceship-key", &p.SpaceshipKey, "A Spaceship API key with the domains:read scope, for its price list and quotes."),
		newStringFlag("spaceship-secret", &p.SpaceshipSecret, "The secret of the Spaceship key."),
		newStringFlag("namecom-user", &p.NameComUser, "The Name.com account's user name, given with its token."),
		newStringFlag("namecom-token", &p.NameComToken, "A Name.com API token, for its price list and quotes."),
		newStringFlag("godaddy-token", &p.GoDaddyToken, "A GoDaddy personal access token, for its quotes."),
		newStringFlag("dynadot-key", &p.DynadotKey, "A Dynadot API key, for its price list."),
		newStringFlag("namesilo-key", &p.NameSiloKey, "A NameSilo API key, for its price list and premium status."),
	}
}
