package sandbox

import (
	"cmp"
	"fmt"
	"strings"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// An Example is a curl command that has a run of its own, so that it affects no other client's report.
type Example struct{ Curl, ReportURL string }

// An ErrorExample is a curl command that produces one error of the catalogue.
type ErrorExample struct {
	nberrors.Entry

	// Curl is empty if errorRequests lacks the error, which fails a test.
	Example

	// Format is the wire format in which the command receives the error.
	Format nberrors.WireFormat
}

// DescribeErrorField names the response field that signals the error.
func (r ErrorExample) DescribeErrorField() string {
	if r.Format.InResult() {
		return "isError"
	}
	return fmt.Sprint("code ", r.Format.Code)
}

// ListErrorExamples returns an example of each error, for the sandbox at origin. Each run's id
// is runPrefix followed by the error's reason.
func ListErrorExamples(origin, runPrefix string) []ErrorExample {
	var examples []ErrorExample
	for _, entry := range nberrors.Catalogue() {
		example := ErrorExample{Entry: entry}
		if r, ok := errorRequests[entry.Reason]; ok {
			example.Example = r.buildExample(origin, runPrefix+string(entry.Reason))
			example.Format = entry.GetWireFormat(envelope.IsModern(r.version))
		}
		examples = append(examples, example)
	}
	return examples
}

// BuildExample returns a command that passes the plain scenario of the sandbox at origin. Its run's
// id is runPrefix followed by "example".
func BuildExample(origin, runPrefix string) Example {
	return curlRequest{body: formatToolCall("check_availability", `{"domains":["shop.com","taken-shop.com","held-shop.io"]}`)}.buildExample(origin, runPrefix+"example")
}

// A curlRequest is a valid ping, except for the fields that it sets.
type curlRequest struct {
	scenario      string
	token, accept string // omitHeader omits the header
	version       string
	flags, body   string // shell-quoted
}

const omitHeader = "-"

func (r curlRequest) buildExample(origin, runID string) Example {
	base := origin + buildRunPath(cmp.Or(r.scenario, Scenarios[0].Name), runID)
	args := []string{"curl -i", base + "/mcp"}
	header := func(prefix, value, defaultValue string) {
		if value != omitHeader {
			args = append(args, "-H '"+prefix+cmp.Or(value, defaultValue)+"'")
		}
	}
	header("Authorization: Bearer ", r.token, TokenOK)
	header("Accept: ", r.accept, "application/json, text/event-stream")
	header("MCP-Protocol-Version: ", r.version, legacyVersions[0])
	if r.flags != "" {
		args = append(args, r.flags)
	}
	args = append(args, "--json", cmp.Or(r.body, formatMessage("ping", "{}")))
	return Example{Curl: strings.Join(args, " "), ReportURL: base + "/report"}
}

func formatMessage(method, params string) string {
	return fmt.Sprintf(`'{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}'`, method, params)
}

func formatToolCall(tool, arguments string) string {
	return formatMessage("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func formatCheckCall(domain string) string {
	return formatToolCall("check_availability", fmt.Sprintf(`{"domains":[%q]}`, domain))
}

// newModernRequest calls tool under revision 2026-07-28, with nameHeader as its Mcp-Name.
func newModernRequest(tool, nameHeader string) curlRequest {
	const meta = `{"io.modelcontextprotocol/protocolVersion":"` + envelope.FirstModern + `","io.modelcontextprotocol/clientCapabilities":{}}`
	return curlRequest{
		version: envelope.FirstModern,
		flags:   "-H 'Mcp-Method: tools/call' -H 'Mcp-Name: " + nameHeader + "'",
		body:    formatMessage("tools/call", fmt.Sprintf(`{"name":%q,"_meta":%s}`, tool, meta)),
	}
}

var errorRequests = map[nberrors.Reason]curlRequest{
	nberrors.TokenMissing:         {token: omitHeader},
	nberrors.TokenInvalid:         {token: "wrong"},
	nberrors.TokenExpired:         {token: TokenExpired},
	nberrors.ScopeMissing:         {token: TokenNoScope},
	nberrors.ForeignOrigin:        {flags: "-H 'Origin: https://foreign.example'"},
	nberrors.ForeignHost:          {flags: "-H 'Host: foreign.example'"},
	nberrors.MethodNotAllowed:     {flags: "-X DELETE"},
	nberrors.NotAcceptable:        {accept: omitHeader},
	nberrors.BodyTooSlow:          {flags: "-H 'Content-Length: 100'", body: "'{'"},
	nberrors.BodyTooLarge:         {body: fmt.Sprintf(`"$(printf '%%%ds' '{}')"`, envelope.MaxBytes+1)},
	nberrors.UnsupportedMediaType: {flags: "-H 'Content-Type: text/plain'"},
	nberrors.QuotaExceeded:        {token: TokenExhausted, body: formatCheckCall("shop.com")},
	nberrors.TooManyInvalidTokens: {scenario: "guess-limit", token: "wrong"},
	nberrors.Unavailable:          {scenario: "outage", body: formatCheckCall("shop.com")},
	nberrors.InvalidJSON:          {body: "'{'"},
	nberrors.InvalidMessage:       {body: `'{"id":1}'`},
	nberrors.TooDeep:              {body: "'" + strings.Repeat("[", envelope.MaxDepth+1) + "'"},
	nberrors.Batch:                {body: `'[{"jsonrpc":"2.0","id":1,"method":"ping"}]'`},
	nberrors.InvalidRequest:       {body: formatMessage("notifications/initialized", "{}")},
	nberrors.HeaderMismatch:       newModernRequest("lookup_dns", "lookup_whois"),
	nberrors.UnsupportedVersion:   {version: "1999-01-01"},
	nberrors.CapabilityMissing:    newModernRequest("test_missing_capability", "test_missing_capability"),
	nberrors.MethodNotFound:       {body: formatMessage("resources/subscribe", "{}")},
	nberrors.InvalidParams:        {body: formatMessage("tools/list", `{"cursor":"bad"}`)},
	nberrors.ResourceNotFound:     {body: formatMessage("resources/read", `{"uri":"ui://missing"}`)},
	nberrors.UnknownTool:          {body: formatToolCall("buy_domain", "{}")},
	nberrors.Internal:             {body: formatToolCall("test_internal_error", "{}")},
	nberrors.InvalidArguments:     {body: formatToolCall("compare_prices", `{"domain":"shop"}`)},
	nberrors.InvalidDomain:        {body: formatCheckCall("!!!")},
	nberrors.LookupFailed:         {body: formatCheckCall("garbled-shop.com")},
	nberrors.PricesUnavailable:    {scenario: "no-prices", body: formatToolCall("compare_prices", `{"domain":"shop.com"}`)},
}
