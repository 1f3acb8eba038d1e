package envelope_test

import (
	"encoding/json/jsontext"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// newNestedRequest returns a request that has the given nesting depth.
func newNestedRequest(depth int) string {
	return `{"jsonrpc":"2.0","id":1,"method":"m","params":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

func newPaddedRequest(size int) string {
	const message = `{"jsonrpc":"2.0","id":1,"method":"m"}`
	return message + strings.Repeat(" ", size-len(message))
}

var parseTests = []struct {
	text   string
	id     any
	reason nberrors.Reason
}{
	{` {"jsonrpc":"2.0","id":1,"method":"m"}` + "\r\n", int64(1), ""},
	{`{"jsonrpc":"2.0","id":"","method":"m","params":null}`, "", ""},
	{`{"jsonrpc":"2.0","id":2.0,"method":"m"}`, int64(2), ""},
	{`{"jsonrpc":"2.0","id":-9223372036854775808,"method":"m"}`, int64(-1 << 63), ""},
	{`{"jsonrpc":"2.0","method":"m"}`, nil, ""},
	{`{"jsonrpc":"2.0","id":1,"error":{}}`, int64(1), ""},
	{`{"jsonrpc":"2.0","id":1,"method":"m","params":{"x":"` + strings.Repeat("[", 99) + `"}}`, int64(1), ""},
	{newNestedRequest(envelope.MaxDepth), int64(1), ""},
	{newNestedRequest(envelope.MaxDepth + 1), int64(1), nberrors.TooDeep},
	{strings.Repeat(`{"id":`, 9999), nil, nberrors.TooDeep},
	{newPaddedRequest(envelope.MaxBytes), int64(1), ""},
	{newPaddedRequest(envelope.MaxBytes + 1), int64(1), nberrors.BodyTooLarge},
	{`{"params":{"id":5},"x":"` + strings.Repeat("a", envelope.MaxBytes), nil, nberrors.BodyTooLarge},
	{strings.Repeat(" ", envelope.MaxBytes) + `{"id":12`, nil, nberrors.BodyTooLarge},
	{`{"method":"id","x":7,"id":"a","y":"` + strings.Repeat("a", envelope.MaxBytes), "a", nberrors.BodyTooLarge},
	{`["id",7,"` + strings.Repeat("a", envelope.MaxBytes), nil, nberrors.BodyTooLarge},
	{"{\"jsonrpc\":\"2.0\",\"id\":\"\xff\",\"method\":\"m\"}", "\ufffd", ""},

	{``, nil, nberrors.InvalidJSON},
	{`[`, nil, nberrors.InvalidJSON},
	{`{"jsonrpc":"2.0","id":1,"method":"m"}{}`, nil, nberrors.InvalidJSON},
	{`{"jsonrpc":"2.0","id":1,"method":"m","params":{"a":01}}`, nil, nberrors.InvalidJSON},
	{`{"jsonrpc":"2.0","id":1,"method":"m",}`, nil, nberrors.InvalidJSON},
	{` []`, nil, nberrors.Batch},
	{`null`, nil, nberrors.InvalidMessage},
	{`"text"`, nil, nberrors.InvalidMessage},
	{`{"jsonrpc":"1.0","id":1,"method":"m"}`, int64(1), nberrors.InvalidMessage},
	{`{"JSONRPC":"2.0","id":1,"method":"m"}`, int64(1), nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":1}`, int64(1), nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":1,"method":5}`, int64(1), nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":1,"method":"m","params":5}`, int64(1), nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":1,"method":"m","error":5}`, int64(1), nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":null,"method":"m"}`, nil, nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":1.5,"method":"m"}`, nil, nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":1e999,"method":"m"}`, nil, nberrors.InvalidMessage},
	{`{"jsonrpc":"2.0","id":[1],"method":"m"}`, nil, nberrors.InvalidMessage},
}

func TestParse(t *testing.T) {
	for _, tt := range parseTests {
		m, err := envelope.Parse([]byte(tt.text))
		var reason nberrors.Reason
		if err != nil {
			reason = err.Reason
		}
		if reason != tt.reason || m.ID.Raw() != tt.id {
			t.Errorf("Parse(%.80s) = id %#v, %q; expected id %#v, %q", tt.text, m.ID.Raw(), reason, tt.id, tt.reason)
		}
	}
}

func TestParseReadsParams(t *testing.T) {
	m, err := envelope.Parse([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools\/call","params":{"name":"first","name":"last","Name":"x",
		"_meta":{"io.modelcontextprotocol\/protocolVersion":"2026-07-28"}}}`))
	if err != nil || m.Method != "tools/call" || m.Name != "last" || m.Version != "2026-07-28" {
		t.Errorf("Parse = %+v, %v", m, err)
	}
}

func TestParseFindsInvalidMetaKey(t *testing.T) {
	const (
		version      = `"` + mcp.MetaKeyProtocolVersion + `":"2026-07-28"`
		capabilities = `,"` + mcp.MetaKeyClientCapabilities + `":`
	)
	for meta, expected := range map[string]string{
		`5`:                                    mcp.MetaKeyProtocolVersion,
		`{}`:                                   mcp.MetaKeyProtocolVersion,
		`{` + version + `}`:                    mcp.MetaKeyClientCapabilities,
		`{` + version + capabilities + `null}`: mcp.MetaKeyClientCapabilities,
		`{` + version + capabilities + `{},"` + mcp.MetaKeyClientInfo + `":5}`: mcp.MetaKeyClientInfo,
		`{` + version + capabilities + `{}}`:                                   "",
	} {
		m, err := envelope.Parse([]byte(`{"jsonrpc":"2.0","id":1,"method":"m","params":{"_meta":` + meta + `,"name":"a"}}`))
		if err != nil || m.Name != "a" || m.InvalidMetaKey != expected {
			t.Errorf("Parse(_meta %s) = %+v, %v; expected InvalidMetaKey %q", meta, m, err, expected)
		}
	}
}

func TestExtractError(t *testing.T) {
	for response, expectedCode := range map[string]int64{
		``:            0,
		`Bad Request`: 0,
		`{"id`:        0,
		`{"id":{`:     0,
		`{"jsonrpc":"2.0","id":"error","result":{"error":{"code":1}}}`:          0,
		`{"jsonrpc":"2.0","id":"result","error":{"code":-32602,"message":"m"}}`: -32602,
	} {
		var code int64
		if sdkErr := envelope.ExtractError([]byte(response)); sdkErr != nil {
			code = sdkErr.Code
		}
		if code != expectedCode {
			t.Errorf("ExtractError(%s) has code %d, expected %d", response, code, expectedCode)
		}
	}
}

func TestIsModern(t *testing.T) {
	for version, expected := range map[string]bool{"": false, "2025-11-25": false, "2026-07-28": true, "2099-01-01": true, "soon": false} {
		if actual := envelope.IsModern(version); actual != expected {
			t.Errorf("IsModern(%q) = %t, expected %t", version, actual, expected)
		}
	}
}

// FuzzParse checks that the SDK decodes an accepted request identically.
func FuzzParse(f *testing.F) {
	for _, tt := range parseTests {
		if len(tt.text) < 1000 {
			f.Add([]byte(tt.text))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, requestErr := envelope.Parse(text)
		if requestErr != nil {
			if response := envelope.EncodeErrorResponse(m.ID, requestErr, false); !jsontext.Value(response).IsValid() {
				t.Fatalf("the error response %q is not valid JSON", response)
			}
			return
		}
		if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			t.Fatal("Parse accepted invalid JSON")
		}
		if m.Method == "" {
			return
		}
		sdkMessage, err := jsonrpc.DecodeMessage(text)
		if req, ok := sdkMessage.(*jsonrpc.Request); !ok || req.ID != m.ID || req.Method != m.Method {
			t.Fatalf("Parse = %+v, but the SDK decoded %+v, %v", m, sdkMessage, err)
		}
	})
}
