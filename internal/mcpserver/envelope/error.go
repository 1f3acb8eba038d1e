package envelope

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
)

// NewWireError converts failure to a JSON-RPC error.
func NewWireError(failure *nberrors.Error, modern bool) *jsonrpc.Error {
	data, _ := json.Marshal(failure.Detail(), SDKSyntax, json.Deterministic(true)) // strings and integers always encode
	return &jsonrpc.Error{Code: int64(failure.Reason.Entry().GetWireFormat(modern).Code), Message: failure.Message, Data: data}
}

// EncodeErrorResponse returns the response for failure. If id is not valid, a
// legacy response has "id": null and a modern one has no id, as the schema of
// each revision requires.
func EncodeErrorResponse(id jsonrpc.ID, failure *nberrors.Error, modern bool) []byte {
	response := struct {
		JSONRPC string         `json:"jsonrpc"`
		ID      any            `json:"id,omitzero"`
		Error   *jsonrpc.Error `json:"error"`
	}{"2.0", id.Raw(), NewWireError(failure, modern)}
	if !id.IsValid() && !modern {
		response.ID = jsontext.Value("null")
	}
	text, _ := json.Marshal(response, SDKSyntax, jsontext.EscapeForHTML(true)) // as in NewWireError
	return text
}

// ExtractError returns the error in a response that the SDK encoded, or nil.
// It stops at the name "result", so its cost is independent of the result's size.
func ExtractError(response []byte) (sdkErr *jsonrpc.Error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(response), SDKSyntax)
	if token, _ := decoder.ReadToken(); token.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		switch name, _ := decoder.ReadToken(); name.String() {
		case "result":
			return nil
		case "error":
			_ = json.UnmarshalDecode(decoder, &sdkErr) // the SDK encodes valid errors
			return sdkErr
		}
		if decoder.SkipValue() != nil {
			break
		}
	}
	return nil
}

// ConvertSDKError selects a catalogue error by sdkErr's code and data. The
// SDK's message can contain Go type names, so it is kept only for the codes
// whose messages are written for clients.
func ConvertSDKError(sdkErr *jsonrpc.Error) *nberrors.Error {
	var detail nberrors.Detail
	_ = json.Unmarshal(sdkErr.Data, &detail) // most errors have no data

	var failure *nberrors.Error
	switch code := sdkErr.Code; {
	case code == jsonrpc.CodeMethodNotFound:
		failure = nberrors.New(nberrors.MethodNotFound, "")
	case detail.Reason != "": // from NewWireError
		failure = nberrors.New(detail.Reason, sdkErr.Message)
	case code == mcp.CodeHeaderMismatch:
		failure = nberrors.New(nberrors.HeaderMismatch, sdkErr.Message)
	case code == jsonrpc.CodeInvalidRequest:
		failure = nberrors.New(nberrors.InvalidRequest, "Invalid Request: "+sdkErr.Message)
	case code == jsonrpc.CodeInvalidParams && detail.URI != "":
		failure = nberrors.New(nberrors.ResourceNotFound, "")
	case code == jsonrpc.CodeInvalidParams, code == 0: // malformed initialize params have no code
		failure = nberrors.New(nberrors.InvalidParams, "")
	default:
		failure = nberrors.Wrap(nberrors.Internal, sdkErr)
	}
	failure.Data = detail.Data
	return failure
}
