package app

import (
	"fmt"
	"strings"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/mcpserver"
)

const nameProductTemplate = `Help me name this product, and find a domain that I can register for it.

Product: %s
%s
1. Think of 40 to 100 short names that are easy to say and to spell, in several styles. Order them best first.
2. Pass them all to one search_domains call as names, with only_available true and limit 20.
3. Recommend the five best available domains. For each, give the reason, the first-year price and the renewal price.
4. For my favourite, call check_availability with fresh true, then compare_prices.

Call a domain available only if its status is "available". If a taken name is for sale, mention it apart. Remind me that availability is not a trade mark search.`

const auditPortfolioTemplate = `Audit this portfolio of domains.

Domains: %s
%s
1. Call check_availability with details true, 20 domains a call.
2. List what is urgent first: domains that are not registered, have expired, are on hold or in redemption, or expire within 60 days.
3. Give a table of every domain with its registrar, expiry date and cheapest renewal price, then the yearly total of those prices by current registrar.
4. Point out domains that are parked or listed for sale.
5. If I gave suffixes, use search_domains with no affixes to find which of my main names are still available under them.

Report a failed lookup as failed, and quote only the dates and prices that a tool gave.`

// listPrompts returns every prompt.
func (s *Services) listPrompts() []mcpserver.Prompt {
	tlds := mcpserver.PromptArgument{
		Name:        "tlds",
		Description: "Suffixes or presets, separated by commas, such as com,io,@tech.",
		Complete:    s.completeSuffixList,
	}
	return []mcpserver.Prompt{{
		Name:        "name_product",
		Title:       "Name a product",
		Description: "Brainstorm names for a product, and find those whose domains are available.",
		Arguments:   []mcpserver.PromptArgument{{Name: "product", Description: "What it does, and for whom.", Required: true}, tlds},
		Render: func(arguments map[string]string) string {
			return fmt.Sprintf(nameProductTemplate, arguments["product"], formatSuffixLine(arguments["tlds"]))
		},
	}, {
		Name:        "audit_portfolio",
		Title:       "Audit a domain portfolio",
		Description: "Find what is about to expire, and what the portfolio costs to renew.",
		Arguments:   []mcpserver.PromptArgument{{Name: "domains", Description: "The domains, separated by commas or spaces.", Required: true}, tlds},
		Render: func(arguments map[string]string) string {
			return fmt.Sprintf(auditPortfolioTemplate, arguments["domains"], formatSuffixLine(arguments["tlds"]))
		},
	}}
}

func formatSuffixLine(suffixes string) string {
	if strings.TrimSpace(suffixes) == "" {
		return ""
	}
	return "Suffixes, to pass as tlds: " + suffixes + "\n"
}

// completeSuffixList completes the last item of a list with the presets and the open suffixes.
func (s *Services) completeSuffixList(list string) (values []string) {
	start := strings.LastIndexAny(list, ", ") + 1
	partial := strings.ToLower(strings.TrimPrefix(list[start:], "."))
	for _, items := range [][]string{tld.Presets, s.TLDs.ExpandPresets([]string{tld.PresetAll})} {
		for _, item := range items {
			if strings.HasPrefix(item, partial) {
				values = append(values, list[:start]+item)
			}
		}
	}
	return values
}
