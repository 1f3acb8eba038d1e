package mcpserver

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/mcpserver/schema"
)

// ComputeCost returns the quota cost of the tools/call request m, which is at least 1.
func (s *Server) ComputeCost(m *envelope.Message) int {
	if tool, ok := s.tools[m.Name]; ok {
		return tool.computeCost(m.Params)
	}
	return 1
}

// computeCost returns the base cost for invalid arguments, whose call fails and is refunded.
func (t *Tool[In, Out]) computeCost(params jsontext.Value) int {
	cost := cmp.Or(t.Cost, 1)
	if t.ComputeExtraCost == nil {
		return cost
	}
	var (
		call struct {
			Arguments jsontext.Value `json:"arguments"`
		}
		in In
	)
	_, inputSchema := t.getInputSchema()
	if json.Unmarshal(params, &call, envelope.SDKSyntax) != nil || t.validator.Decode(schema.Coerce(inputSchema, call.Arguments), &in) != nil {
		return cost
	}
	return cost + t.ComputeExtraCost(in)
}
