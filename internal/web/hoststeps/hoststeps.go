// Package hoststeps holds the steps that connect each MCP host, for the pages that show them.
package hoststeps

import (
	_ "embed" // the template and its assets

	"namebeta-mcp/internal/web/layout"
)

// Template defines the html/template "hostSteps", whose data is the endpoint's URL.
//
//go:embed steps.html
var Template string

var (
	//go:embed copy.css
	style string
	//go:embed copy.js
	script string
)

// Assets add a copy button to each pre element whose data-copy attribute names its content.
var Assets = layout.Assets{Style: style, Script: script}
