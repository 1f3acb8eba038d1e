package metrics

import (
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namebeta-mcp/auth"
)

// SetBuildInfo registers the metric that names the running version.
func (m *Metrics) SetBuildInfo(version string) {
	promauto.With(m.registry).NewGauge(prometheus.GaugeOpts{
		Namespace: namespace, Name: "build_info",
		Help:        "Always 1. The labels give the version of the server and of Go.",
		ConstLabels: prometheus.Labels{"version": version, "go_version": runtime.Version()},
	}).Set(1)
}

// SignIns registers the metric of sign-ins, and returns its observer.
func (m *Metrics) SignIns() auth.SignInObserver {
	signIns := promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "sign_ins_total",
		Help: "Sign-ins in a browser, by method (key, provider or invitation) and outcome (accepted, refused or failed).",
	}, []string{"method", "outcome"})
	// A series that starts at 1 hides its first event from rate().
	for _, method := range []auth.SignInMethod{auth.SignInWithKey, auth.SignInWithProvider, auth.SignInWithInvitation} {
		for _, outcome := range []string{"accepted", "refused", "failed"} {
			signIns.WithLabelValues(string(method), outcome)
		}
	}
	return func(method auth.SignInMethod, err error) {
		outcome := "failed"
		if err == nil {
			outcome = "accepted"
		} else if auth.IsTokenRejected(err) {
			outcome = "refused"
		}
		signIns.WithLabelValues(string(method), outcome).Inc()
	}
}
