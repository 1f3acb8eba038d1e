// Package envelope parses JSON-RPC messages and encodes error responses, for
// the checks that precede the MCP SDK on every transport.
package envelope

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
)

// Limits on one message. The error catalogue's texts quote them.
const (
	MaxBytes = 64 << 10
	MaxDepth = 64
)

// FirstModern is the first protocol revision without sessions.
const FirstModern = "2026-07-28"

// SDKSyntax accepts what the SDK's decoder accepts, so that both interpret a
// message identically. The last of two duplicate names applies.
var SDKSyntax = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Message is a request, a notification or a client's response.
type Message struct {
	ID     jsonrpc.ID
	Method string // empty in a response
	Params jsontext.Value
	// Name is params.name, and Version the protocol version in params._meta.
	// Each is empty unless it is present as a string.
	Name, Version string
	// InvalidMetaKey is the first key of params._meta that is missing or of the
	// wrong type for a modern request, or "".
	InvalidMetaKey string
}

// IsCall reports whether m is a request that requires a response.
func (m *Message) IsCall() bool { return m.Method != "" && m.ID.IsValid() }

// IsModern reports whether version is a date on or after FirstModern.
func IsModern(version string) bool {
	if version <= FirstModern {
		return version == FirstModern
	}
	_, err := time.Parse(time.DateOnly, version)
	return err == nil
}

// Parse parses one message. If text exceeds MaxBytes, it may be truncated.
// With an error, Parse still returns the fields that it could read: some
// clients close the connection after an error response without their id.
func Parse(text []byte) (Message, *nberrors.Error) {
	if len(text) > MaxBytes {
		id, _ := scanRequestID(text)
		return Message{ID: id}, nberrors.New(nberrors.BodyTooLarge, "")
	}
	// The bracket count is an upper bound on the depth, and is cheaper than a scan.
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > MaxDepth {
		if id, tooDeep := scanRequestID(text); tooDeep {
			return Message{ID: id}, nberrors.New(nberrors.TooDeep, "")
		}
	}

	var wire struct {
		JSONRPC jsontext.Value `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Method  jsontext.Value `json:"method"`
		Params  jsontext.Value `json:"params"`
		Result  jsontext.Value `json:"result"`
		Error   jsontext.Value `json:"error"`
	}
	if json.Unmarshal(text, &wire, SDKSyntax) != nil {
		return Message{}, nberrors.New(classifyNonObject(text), "")
	}

	m := Message{ID: parseID(wire.ID), Method: parseString(wire.Method)}
	if wire.Params.Kind() != 'n' {
		m.Params = wire.Params
	}
	m.parseParams()

	isResponse := wire.Method == nil && m.ID.IsValid() && (wire.Result == nil) != (wire.Error == nil)
	isRequest := m.Method != "" && (wire.ID == nil || m.ID.IsValid()) && wire.Result == nil && wire.Error == nil &&
		(m.Params == nil || m.Params.Kind() == '{' || m.Params.Kind() == '[')
	if parseString(wire.JSONRPC) != "2.0" || !isRequest && !isResponse {
		return m, nberrors.New(nberrors.InvalidMessage, "")
	}
	return m, nil
}

func (m *Message) parseParams() {
	var params struct {
		Name jsontext.Value `json:"name"`
		Meta jsontext.Value `json:"_meta"`
	}
	var meta map[string]jsontext.Value
	// The method rejects params or a _meta that is not an object.
	if json.Unmarshal(m.Params, &params, SDKSyntax) == nil && params.Meta != nil {
		_ = json.Unmarshal(params.Meta, &meta, SDKSyntax)
	}
	m.Name, m.Version = parseString(params.Name), parseString(meta[mcp.MetaKeyProtocolVersion])

	switch clientInfo := meta[mcp.MetaKeyClientInfo]; {
	case m.Version == "":
		m.InvalidMetaKey = mcp.MetaKeyProtocolVersion
	case clientInfo != nil && clientInfo.Kind() != '{':
		m.InvalidMetaKey = mcp.MetaKeyClientInfo
	case meta[mcp.MetaKeyClientCapabilities].Kind() != '{':
		m.InvalidMetaKey = mcp.MetaKeyClientCapabilities
	}
}

func classifyNonObject(text jsontext.Value) nberrors.Reason {
	switch {
	case !text.IsValid(SDKSyntax):
		return nberrors.InvalidJSON
	case text.Kind() == '[':
		return nberrors.Batch
	}
	return nberrors.InvalidMessage
}

// scanRequestID finds the id in text that may be truncated or too deep to
// parse. It stops at the first syntax error, or when the depth exceeds MaxDepth.
func scanRequestID(text []byte) (id jsonrpc.ID, tooDeep bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), SDKSyntax)
	for decoder.StackDepth() <= MaxDepth {
		token, err := decoder.ReadToken()
		if err != nil {
			return id, false
		}
		if decoder.StackDepth() != 1 || token.Kind() != '"' || token.String() != "id" {
			continue
		}
		// In an object, an odd token count means that the last token was a name.
		parent, tokenCount := decoder.StackIndex(1)
		if kind := decoder.PeekKind(); parent == '{' && tokenCount%2 == 1 && (kind == '"' || kind == '0') {
			// A number at the end of text may have been truncated.
			if value, err := decoder.ReadValue(); err == nil && decoder.InputOffset() < int64(len(text)) {
				id = parseID(value)
			}
		}
	}
	return id, true
}

// parseID returns the zero ID unless value is a string or an integer. The SDK
// would truncate 1.5 to 1.
func parseID(value jsontext.Value) (id jsonrpc.ID) {
	switch value.Kind() {
	case '"':
		id, _ = jsonrpc.MakeID(parseString(value))
	case '0':
		number := jsonv1.Number(value) // the only type that MakeID converts without rounding
		_, err := number.Int64()
		if f, _ := number.Float64(); err == nil || f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			id, _ = jsonrpc.MakeID(number)
		}
	}
	return id
}

// parseString returns "" unless value is a string.
func parseString(value jsontext.Value) string {
	unquoted, _ := jsontext.AppendUnquote(nil, value) // appends nothing for other kinds, and U+FFFD for invalid UTF-8
	return string(unquoted)
}
