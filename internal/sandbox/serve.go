// Package sandbox runs the production server on simulated upstreams, as a target
// for testing MCP clients. The URL selects a scenario and a run. Each run has its
// own server, and a report on its client.
//
// Start at scenarios.go, and then read [Run.serve].
package sandbox

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/httpserver"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/mcpserver/stdiotransport"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/store"
)

// Serve runs the sandbox until ctx is canceled. It calls onReady with the public
// URL just before it accepts requests.
func Serve(ctx context.Context, cfg *config.Config, onReady func(origin string), logger *slog.Logger) error {
	return serveHTTP(ctx, cfg.Address, func(s *Server) { onReady(s.origin) }, logger)
}

// ServeStdio serves the simulated tools on in and out, until in ends or ctx is canceled. It has no
// scenario and no report.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, logger *slog.Logger) error {
	simulation, err := StartSimulation(simulator.Options{}, logger)
	if err != nil {
		return err
	}
	defer simulation.Close()
	simulation.LoadPrices(ctx)
	return stdiotransport.Serve(ctx, newMCPServer(simulation, Scenarios[0]), in, out)
}

func serveHTTP(ctx context.Context, address config.Address, onReady func(*Server), logger *slog.Logger) error {
	listener, transportOptions, err := app.Listen(address, logger)
	if err != nil {
		return err
	}
	defer listener.Close()

	// Runs share one catalog: loading it dominates startup time, and it never changes.
	shared, err := StartSimulation(simulator.Options{}, logger)
	if err != nil {
		return err
	}
	defer shared.Close()
	shared.LoadPrices(ctx)

	origin := transportOptions.PublicURL.String()
	server, err := newServer(origin, runBuilder{transportOptions, shared.Catalog}.buildRoutes, logger)
	if err != nil {
		return err
	}
	defer server.Close()
	logger.Info("listening", "address", listener.Addr().String(), "url", origin+config.MCPPath, "version", app.Version(), "simulated", true)
	onReady(server)
	return httpserver.Serve(ctx, listener, server, httpserver.Options{Logger: logger})
}

// A runBuilder holds what all runs share.
type runBuilder struct {
	transport httptransport.Options
	catalog   *price.Catalog
}

// buildRoutes is a [buildFunc]. It wires the same components as [app.Serve], on in-memory stores.
func (b runBuilder) buildRoutes(run *Run) (routes http.Handler, stop func(), err error) {
	ctx := context.Background() // a run outlives the request that starts it
	builder := app.HandlerBuilder{Records: new(store.Memory), Counters: new(store.Memory), Transport: b.transport, DefaultLimits: defaultLimits, PathPrefix: run.Path}
	mux := http.NewServeMux()
	oauthVerifier, err := builder.MountAuthServer(mux, authserver.Options{Consent: autoConsent{run.Scenario.extraScope}, Documents: offlineDocuments{}})
	if err != nil {
		return nil, nil, err
	}
	if err := blockExhaustedAccount(ctx, builder.Records); err != nil {
		return nil, nil, err
	}
	simulation, err := StartSimulation(simulator.Options{Fault: run.getFault}, b.transport.Logger)
	if err != nil {
		return nil, nil, err
	}
	if run.Scenario.needsOwnCatalog {
		simulation.LoadPrices(ctx)
	} else {
		simulation.Catalog = b.catalog
	}

	authenticator, limiter := builder.NewAuthAndQuota(mux, newVerifier(oauthVerifier))
	builder.MountEndpoint(mux, newMCPServer(simulation, run.Scenario), run.wrapAuthenticator(authenticator), limiter)
	return mux, simulation.Close, nil
}

// newMCPServer omits [mcpserver.CoerceArguments], so that a client's developer sees each argument
// of the wrong type.
func newMCPServer(simulation *Simulation, scenario *Scenario) *mcpserver.Server {
	opts := simulation.ServerOptions()
	opts.Middleware = slices.Concat(opts.Middleware, []mcp.Middleware{markSimulated}, scenario.middleware)
	opts.ConfigureSDK = func(sdk *mcp.ServerOptions) { sdk.SupportedProtocolVersions = scenario.protocolVersions }
	server := mcpserver.NewServer(simulation.Tools(), opts)
	addDiagnosticTools(server)
	return server
}
