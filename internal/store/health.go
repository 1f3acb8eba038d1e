package store

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"
)

// The conditions that [Backend.CheckHealth] reports, besides an outage.
var (
	ErrReadOnly = errors.New("the store is read-only")
	ErrFull     = errors.New("the store is full")
	ErrDataLost = errors.New("the store was flushed, deleted or replaced while a server was using it")
)

// A Problem is the class of a failed health check. The empty string means none.
type Problem string

// The problems.
const (
	Unreachable Problem = "unreachable"
	ReadOnly    Problem = "read_only"
	Full        Problem = "full"
	DataLost    Problem = "data_lost"
)

// Problems lists every problem.
var Problems = []Problem{Unreachable, ReadOnly, Full, DataLost}

// ClassifyProblem returns the problem for an error from [Backend.CheckHealth].
func ClassifyProblem(err error) Problem {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, ErrDataLost):
		return DataLost
	case errors.Is(err, ErrFull):
		return Full
	case errors.Is(err, ErrReadOnly):
		return ReadOnly
	}
	return Unreachable
}

const (
	healthCheckInterval = 2 * time.Second
	problemLogInterval  = time.Minute
)

// A HealthMonitor checks a backend periodically. Without it these problems would go unnoticed,
// because a server falls back to memory when a write fails, and treats a missing key as invalid.
type HealthMonitor struct {
	problem atomic.Value
	cancel  context.CancelFunc
	done    chan struct{}
}

// StartHealthMonitor checks backend until [HealthMonitor.Stop], and logs a warning each minute
// while it has a problem.
func StartHealthMonitor(ctx context.Context, backend Backend, logger *slog.Logger) *HealthMonitor {
	m := &HealthMonitor{done: make(chan struct{})}
	ctx, m.cancel = context.WithCancel(ctx)
	go m.runChecks(ctx, backend, logger)
	return m
}

// Problem returns the result of the latest check.
func (m *HealthMonitor) Problem() Problem {
	problem, _ := m.problem.Load().(Problem)
	return problem
}

// Stop ends the checks, and waits for one in progress.
func (m *HealthMonitor) Stop() {
	m.cancel()
	<-m.done
}

func (m *HealthMonitor) runChecks(ctx context.Context, backend Backend, logger *slog.Logger) {
	defer close(m.done)
	var loggedAt time.Time
	for ticks := time.Tick(healthCheckInterval); ; {
		err := backend.CheckHealth(context.WithoutCancel(ctx))
		problem, previous := ClassifyProblem(err), m.Problem()
		switch {
		case err != nil && (problem != previous || time.Since(loggedAt) >= problemLogInterval):
			logger.Warn("the store is unhealthy; run doctor", "problem", problem, "err", err)
			loggedAt = time.Now()
		case err == nil && previous != "":
			logger.Info("the store is healthy again")
		}
		m.problem.Store(problem)
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
