// Package httpserver runs an HTTP handler on a listener, with timeouts, connection
// limits, health probes and graceful shutdown.
package httpserver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Options configure [Serve].
type Options struct {
	// Ready returns an error if the server cannot handle requests. Nil means always ready.
	Ready func(context.Context) error
	// ReadTimeout is the time in which a client must send a whole request. Zero means 10 seconds.
	ReadTimeout time.Duration
	// DrainDelay is how long requests are still served, with /readyz failing, before
	// the listener closes. It lets a load balancer detect the shutdown.
	DrainDelay time.Duration
	// Limits bound the connections. The zero value selects the defaults.
	Limits Limits
	// Logger receives the HTTP server's own errors. Nil means slog.Default.
	Logger *slog.Logger
}

const (
	maxHeaderBytes = 32 << 10
	writeTimeout   = time.Minute
	// idleTimeout exceeds that of common proxies (Caddy's is two minutes), so that
	// a proxy never sends a request on a connection that the server is closing.
	idleTimeout = 150 * time.Second
	// shutdownTimeout is the time in which in-flight requests must finish after Options.DrainDelay.
	shutdownTimeout = 30 * time.Second
)

// Serve serves handler, /healthz and /readyz until ctx is done, and then drains.
// It returns nil if every in-flight request finished.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, options Options) error {
	logger := cmp.Or(options.Logger, slog.Default())
	server := &http.Server{
		Handler:        &probeHandler{next: handler, servingCtx: ctx, checkReady: options.Ready, logger: logger},
		ReadTimeout:    cmp.Or(options.ReadTimeout, 10*time.Second),
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnContext:    attachConnection,
		ConnState:      trackState,
		ErrorLog:       slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()

	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(newLimitListener(listener, options.Limits, logger)) }()
	select {
	case err := <-serveErr:
		return fmt.Errorf("serve on %s: %w", listener.Addr(), err)
	case <-ctx.Done():
	}

	time.Sleep(options.DrainDelay)
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(shutdownCtx); err != nil {
		return fmt.Errorf("drain in-flight requests: %w", err)
	}
	return nil
}
