package mcpserver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/google/jsonschema-go/jsonschema"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/mcpserver"
)

// Input is the tool's arguments.
type Input struct {
	Domain string `json:"domain" jsonschema:"A domain name, URL or e-mail address."`
}

// Output is the tool's result.
type Output struct {
	Label  string `json:"label" jsonschema:"The registrable label, in ASCII."`
	Suffix string `json:"suffix" jsonschema:"The public suffix, such as co.uk."`
}

// New returns the split_domain tool.
func New(tlds *tld.Table) *mcpserver.Tool[Input, Output] {
	return &mcpserver.Tool[Input, Output]{
		Name:        "split_domain",
		Title:       "Split a domain name",
		Description: "Split a domain name into its label and its public suffix. It makes no lookup.",
		CustomizeInputSchema: func(s *jsonschema.Schema) {
			s.Properties["domain"].MinLength = new(1)
		},
		Run: func(_ context.Context, in Input) (Output, error) {
			name, err := domain.Parse(in.Domain)
			if err != nil {
				return Output{}, nberrors.New(nberrors.InvalidDomain, "")
			}
			if _, exists := tlds.Lookup(name.TLD()); !exists {
				return Output{}, mcpserver.NewArgumentError("domain", "Unknown TLD")
			}
			return Output{Label: name.Label(), Suffix: name.Suffix()}, nil
		},
		Text: func(out Output) string {
			return fmt.Sprintf("label %s, suffix %s", out.Label, out.Suffix)
		},
	}
}

func Example() {
	tool := New(tld.NewTable(tld.Options{}))

	out, err := tool.Call(context.Background(), Input{Domain: "https://www.example.co.uk/about"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tool.Text(out))

	_, err = tool.Call(context.Background(), Input{Domain: ""})
	fmt.Println(err)
	// Output:
	// label example, suffix co.uk
	// MCP error -32602: Input validation error: Invalid arguments for tool split_domain: Too small: expected string to have >=1 characters at domain
}
