// Package resultsview is the page that MCP Apps hosts show for a result: a grid of
// names for check_availability and search_domains, a table for compare_prices and
// list_tld_prices, and a card for lookup_whois.
package resultsview

import (
	"embed"
	"html/template"
	"strings"
	"sync"

	"namebeta-mcp/internal/availability"
)

// URI identifies the page as an MCP resource.
const URI = "ui://namebeta/results.html"

//go:embed page.html style.css *.js
var sources embed.FS

// HTML returns the whole page. It has no subresources, so it runs under a host's
// default content security policy.
func HTML() string { return renderPage() }

var renderPage = sync.OnceValue(func() string {
	reasons := make(map[availability.Reason]string, len(availability.Reasons))
	for _, entry := range availability.Reasons {
		reasons[entry.Reason] = entry.Text
	}
	var html strings.Builder
	err := template.Must(template.ParseFS(sources, "page.html")).Execute(&html, struct {
		Style   template.CSS
		Reasons map[availability.Reason]string
		Script  template.JS
	}{
		template.CSS(concatenateFiles("style.css")),
		reasons,
		template.JS(concatenateFiles("host.js", "components.js", "names.js", "search.js", "registration.js", "table.js", "prices.js", "tlds.js", "main.js")),
	})
	if err != nil {
		panic(err)
	}
	return html.String()
})

func concatenateFiles(files ...string) string {
	var contents strings.Builder
	for _, file := range files {
		text, err := sources.ReadFile(file)
		if err != nil {
			panic(err)
		}
		contents.Write(text)
	}
	return contents.String()
}
