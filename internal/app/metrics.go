package app

import (
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/metrics"
)

// maxMetricsConnections keeps scrapers from exhausting the descriptors.
const maxMetricsConnections = 32

// serveMetrics serves /metrics at address, unless address is nil. The separate
// listener prevents exposing the metrics by accident.
func serveMetrics(address *config.HostPort, collector *metrics.Metrics) (stop func(), err error) {
	if address == nil {
		return func() {}, nil
	}
	listener, err := listenTCP("--metrics-listen", *address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", collector.Handler())
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	go server.Serve(netutil.LimitListener(listener, maxMetricsConnections)) //nolint:errcheck // it returns only when stop closes the server
	return func() { server.Close() }, nil
}
