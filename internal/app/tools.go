package app

import (
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/web/resultsview"
	"namebeta-mcp/tools/checkavailability"
	"namebeta-mcp/tools/compareprices"
	"namebeta-mcp/tools/listtldprices"
	"namebeta-mcp/tools/lookupdns"
	"namebeta-mcp/tools/lookupwhois"
	"namebeta-mcp/tools/searchdomains"
)

const instructions = `Tells whether domain names are available and what they cost. It registers nothing.
- Exact names: check_availability, up to 20 a call.
- Ideas, or a request for alternatives: search_domains, up to 100 a call.
- Where one name costs least to buy and to keep: compare_prices. Which suffixes cost least: list_tld_prices.
- Registrar, age or expiry of a taken name: lookup_whois. Its DNS records: lookup_dns.
Call a name available only if its status is "available". "unknown" means that the lookup failed: retry it, and never guess. ` +
	`Quote only prices that a tool gave, and call a list price a list price, since a premium name costs more.`

// Tools returns every tool.
func (s *Services) Tools() []mcpserver.UntypedTool {
	return []mcpserver.UntypedTool{
		checkavailability.New(s.Checker, s.Catalog),
		compareprices.New(s.Checker, s.Catalog),
		listtldprices.New(s.TLDs, s.Catalog),
		searchdomains.New(s.TLDs, s.Checker, s.Catalog),
		lookupwhois.New(s.Checker),
		lookupdns.New(s.TLDs, s.DNS, lookupdns.Options{WithholdPrivateAddresses: s.isHosted}),
	}
}

// Server returns the MCP server of the tools, for stdio or HTTP. It accepts
// arguments in the forms that real hosts send.
func (s *Services) Server() *mcpserver.Server {
	tools, options := s.Tools(), s.ServerOptions()
	options.Middleware = append(options.Middleware, mcpserver.CoerceArguments(tools))
	return mcpserver.NewServer(tools, options)
}

// ServerOptions returns the options that every server of the tools has.
func (s *Services) ServerOptions() mcpserver.Options {
	return mcpserver.Options{
		Version:      Version(),
		Instructions: instructions,
		Logger:       s.logger,
		Prompts:      s.listPrompts(),
		Resources: []mcpserver.Resource{{
			URI:         resultsview.URI,
			Name:        "results",
			Description: "Shows availability as a grid, and prices as a table.",
			HTML:        resultsview.HTML(),
		}},
	}
}
