// This program is the sandbox driver of github.com/mark3labs/mcp-go. It signs in as that
// library's oauth_client example does. It has its own module to keep the library out of the server's.
package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

type step struct {
	Method string `json:"method"`
	Params struct {
		Name      string         `json:"name"`
		Arguments map[string]any `json:"arguments"`
		URI       string         `json:"uri"`
	} `json:"params"`
	Echo              bool `json:"echo"`
	Progress          bool `json:"progress"`
	CancelAfterMillis int  `json:"cancel_after_ms"`
}

func main() {
	var steps []step
	if err := json.Unmarshal([]byte(os.Getenv("MCP_SANDBOX_STEPS")), &steps); err != nil {
		log.Fatalf("MCP_SANDBOX_STEPS: %v", err)
	}
	ctx := context.Background()
	var (
		c                      *client.Client
		output, previousOutput string
	)
	for _, s := range steps {
		if s.Echo {
			s.Params.Arguments = map[string]any{"text": previousOutput}
		}
		var err error
		if c == nil {
			// The transport calls the handler before it returns the result.
			c, err = connect(ctx, func(n mcp.JSONRPCNotification) { output += fmt.Sprintln(n.Params.AdditionalFields["message"]) })
		}
		if err == nil {
			err = runWithSignIn(ctx, func() error { return sendRequest(ctx, c, s, &output) })
		}
		if err != nil {
			output += err.Error()
		}
		fmt.Printf("%s: %s\n", s.Method, output)
		previousOutput, output = output, ""
	}
	if c != nil {
		c.Close()
	}
}

func connect(ctx context.Context, onNotification func(mcp.JSONRPCNotification)) (*client.Client, error) {
	c, err := client.NewOAuthStreamableHttpClient(os.Args[len(os.Args)-1], client.OAuthConfig{RedirectURI: "http://127.0.0.1/callback", PKCEEnabled: true})
	if err != nil {
		return nil, err
	}
	c.OnNotification(onNotification)
	if err := c.Start(ctx); err != nil {
		return nil, err
	}
	err = runWithSignIn(ctx, func() error {
		_, err := c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "sandbox-driver", Version: "1"}}})
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func sendRequest(ctx context.Context, c *client.Client, s step, output *string) error {
	switch s.Method {
	case "tools/list":
		_, err := c.ListTools(ctx, mcp.ListToolsRequest{})
		return err
	case "resources/read":
		_, err := c.ReadResource(ctx, mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: s.Params.URI}})
		return err
	}
	if s.CancelAfterMillis > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(s.CancelAfterMillis)*time.Millisecond)
		defer cancel()
	}
	params := mcp.CallToolParams{Name: s.Params.Name, Arguments: s.Params.Arguments}
	if s.Progress {
		params.Meta = &mcp.Meta{ProgressToken: "progress"}
	}
	result, err := c.CallTool(ctx, mcp.CallToolRequest{Params: params})
	if err != nil {
		return err
	}
	for _, content := range result.Content {
		*output += mcp.GetTextFromContent(content)
	}
	return nil
}

// runWithSignIn runs action, and again after a sign-in if the library requests one.
func runWithSignIn(ctx context.Context, action func() error) error {
	err := action()
	if !client.IsOAuthAuthorizationRequiredError(err) {
		return err
	}
	if err := signIn(ctx, client.GetOAuthHandler(err)); err != nil {
		return err
	}
	return action()
}

func signIn(ctx context.Context, handler *transport.OAuthHandler) error {
	if handler.GetClientID() == "" {
		if err := handler.RegisterClient(ctx, "sandbox-driver"); err != nil {
			return err
		}
	}
	// These fail only if crypto/rand does.
	verifier, _ := client.GenerateCodeVerifier()
	state, _ := client.GenerateState()
	authorizationURL, err := handler.GetAuthorizationURL(ctx, state, client.GenerateCodeChallenge(verifier))
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, authorizationURL, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	redirectURL, err := resp.Location()
	if err != nil {
		return err
	}
	return handler.ProcessAuthorizationCallback(ctx, redirectURL.Query(), verifier)
}
