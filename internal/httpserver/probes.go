package httpserver

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"
)

const readinessTimeout = 2 * time.Second

// probeHandler serves the liveness and readiness probes, and passes other requests
// to next. It precedes any Host check, because probes are often sent to an IP address.
type probeHandler struct {
	next       http.Handler
	servingCtx context.Context // done when draining begins
	checkReady func(context.Context) error
	logger     *slog.Logger
}

func (h *probeHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	isDraining := h.servingCtx.Err() != nil
	if isDraining {
		// Each client disconnects after its response, so that none reuses a
		// connection at the moment when Shutdown closes it.
		w.Header().Set("Connection", "close")
	}
	switch path := r.URL.Path; {
	case path != "/healthz" && path != "/readyz":
		h.next.ServeHTTP(w, r)
	case path == "/readyz" && isDraining:
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case path == "/readyz" && !h.isReady(r.Context()):
		http.Error(w, "not ready", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}

func (h *probeHandler) isReady(ctx context.Context) bool {
	if h.checkReady == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, readinessTimeout)
	defer cancel()
	err := h.checkReady(ctx)
	if err != nil {
		h.logger.Warn("not ready", "err", err)
	}
	return err == nil
}
