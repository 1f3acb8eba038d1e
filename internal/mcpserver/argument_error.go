package mcpserver

import (
	"strings"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/schema"
)

// ArgumentError reports that a tool's arguments are invalid.
type ArgumentError struct {
	ToolName   string
	Violations []schema.Violation
}

// NewArgumentError returns the error with which Tool.Run rejects the argument
// at path. The Tool sets ToolName.
func NewArgumentError(path, message string) error {
	return &ArgumentError{Violations: []schema.Violation{{Path: path, Message: message}}}
}

// Error returns the text that MCP clients receive, with one line per violation.
func (e *ArgumentError) Error() string {
	lines := make([]string, len(e.Violations))
	for i, violation := range e.Violations {
		lines[i] = violation.String()
	}
	return "MCP error -32602: Input validation error: Invalid arguments for tool " + e.ToolName + ": " + strings.Join(lines, "\n")
}

// Unwrap returns the equivalent catalogue error.
func (e *ArgumentError) Unwrap() error { return nberrors.New(nberrors.InvalidArguments, e.Error()) }
