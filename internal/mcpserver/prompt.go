package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
)

// maxCompletions is the protocol's limit on the values of one response.
const maxCompletions = 100

// A Prompt is a template for a user's message, which hosts offer as a command.
type Prompt struct {
	Name, Title, Description string
	Arguments                []PromptArgument
	// Render returns the message. Each required argument is present and not blank.
	Render func(arguments map[string]string) string
}

// A PromptArgument is one string parameter of a Prompt.
type PromptArgument struct {
	Name, Description string
	Required          bool
	// Complete, if not nil, returns the values that complete a partial one, best first.
	Complete func(partial string) []string
}

func (s *Server) addPrompt(prompt Prompt) {
	definition := &mcp.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
	for _, argument := range prompt.Arguments {
		definition.Arguments = append(definition.Arguments, &mcp.PromptArgument{Name: argument.Name, Description: argument.Description, Required: argument.Required})
	}
	s.sdk.AddPrompt(definition, prompt.handleGet)
}

// handleGet is the prompt's mcp.PromptHandler.
func (p Prompt) handleGet(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	for _, argument := range p.Arguments {
		if argument.Required && strings.TrimSpace(req.Params.Arguments[argument.Name]) == "" {
			return nil, nberrors.New(nberrors.InvalidParams, fmt.Sprintf("Invalid params: prompt %s requires the argument %s", p.Name, argument.Name))
		}
	}
	return &mcp.GetPromptResult{
		Description: p.Description,
		Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: p.Render(req.Params.Arguments)}}},
	}, nil
}

// newCompletionHandler returns the handler of completion/complete for the arguments of prompts.
func newCompletionHandler(prompts []Prompt) func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	return func(_ context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
		ref := req.Params.Ref
		i := slices.IndexFunc(prompts, func(p Prompt) bool { return ref != nil && ref.Type == "ref/prompt" && ref.Name == p.Name })
		if i < 0 {
			return nil, nberrors.New(nberrors.InvalidParams, "Invalid params: ref must name a prompt")
		}
		values := []string{}
		for _, argument := range prompts[i].Arguments {
			if argument.Name == req.Params.Argument.Name && argument.Complete != nil {
				values = append(values, argument.Complete(req.Params.Argument.Value)...)
			}
		}
		return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
			Values: values[:min(len(values), maxCompletions)], Total: len(values), HasMore: len(values) > maxCompletions,
		}}, nil
	}
}
