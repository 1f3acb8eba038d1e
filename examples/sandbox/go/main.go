// This program is a driver for `namebeta-mcp sandbox test`: it operates the client of the official
// Go SDK. To test another client, copy it and replace connect and sendRequest.
//
//	go build -o driver . && namebeta-mcp sandbox test -- ./driver
package main

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// A step is an element of MCP_SANDBOX_STEPS.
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

// defaultSteps apply under the official conformance suite, which sets no steps.
const defaultSteps = `[{"method":"tools/list"}]`

// notificationDelay allows for the SDK's notification handler, which may run after the call returns.
const notificationDelay = 200 * time.Millisecond

func main() {
	noRetry := flag.Bool("no-retry", false, "do not add Retry-After handling to the SDK")
	flag.Parse()
	var steps []step
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("MCP_SANDBOX_STEPS"), defaultSteps)), &steps); err != nil {
		log.Fatalf("MCP_SANDBOX_STEPS: %v", err)
	}
	oauth, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				RedirectURIs: []string{"http://127.0.0.1/callback"},
				GrantTypes:   []string{"authorization_code", "refresh_token"},
			},
		},
		AuthorizationCodeFetcher: fetchAuthorizationCode,
	})
	if err != nil {
		log.Fatal(err)
	}
	d := &driver{transport: &mcp.StreamableClientTransport{Endpoint: flag.Arg(0), OAuthHandler: oauth}}
	if !*noRetry {
		d.transport.HTTPClient = &http.Client{Transport: retryAfterTransport{}}
	}
	d.runSteps(context.Background(), steps)
}

type driver struct {
	transport *mcp.StreamableClientTransport
	session   *mcp.ClientSession

	mu     sync.Mutex
	output []string // of the current step
}

// runSteps continues after an error, as a user would. The sandbox judges the requests.
func (d *driver) runSteps(ctx context.Context, steps []step) {
	var previousOutput string
	for _, s := range steps {
		if s.Echo {
			s.Params.Arguments = map[string]any{"text": previousOutput}
		}
		err := d.connect(ctx)
		if err == nil {
			err = d.sendRequest(ctx, s)
		}
		if err != nil {
			d.addOutput(err.Error())
		}
		previousOutput = d.takeOutput()
		fmt.Printf("%s: %s\n", s.Method, previousOutput)
	}
	if d.session != nil {
		d.session.Close()
	}
}

func (d *driver) connect(ctx context.Context) (err error) {
	if d.session == nil {
		d.session, err = mcp.NewClient(&mcp.Implementation{Name: "sandbox-driver", Version: "1"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
				d.addOutput(req.Params.Message)
			},
		}).Connect(ctx, d.transport, nil)
	}
	return err
}

func (d *driver) sendRequest(ctx context.Context, s step) error {
	switch s.Method {
	case "tools/list":
		for _, err := range d.session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
		}
		return nil
	case "resources/read":
		_, err := d.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: s.Params.URI})
		return err
	}
	if s.CancelAfterMillis > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(s.CancelAfterMillis)*time.Millisecond)
		defer cancel()
	}
	params := &mcp.CallToolParams{Name: s.Params.Name, Arguments: s.Params.Arguments}
	if s.Progress {
		params.SetProgressToken("progress")
	}
	result, err := d.session.CallTool(ctx, params)
	if err != nil {
		return err
	}
	if s.Progress {
		time.Sleep(notificationDelay)
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			d.addOutput(text.Text)
		}
	}
	return nil
}

func (d *driver) addOutput(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.output = append(d.output, text)
}

func (d *driver) takeOutput() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	text := strings.Join(d.output, "\n")
	d.output = nil
	return text
}
