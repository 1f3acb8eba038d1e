package sandbox

import (
	"context"
	"encoding/json/v2"
	"log/slog"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/sandbox/suite"
)

// suiteRunID is the id of each run that RunSuite starts.
const suiteRunID = "test"

// RunSuite starts a sandbox at address, runs a client once for each of scenarios, and stops the sandbox.
func RunSuite(ctx context.Context, address config.Address, scenarios []*Scenario, opts suite.Options, logger *slog.Logger) (suite.Results, error) {
	serveCtx, stopServing := context.WithCancel(ctx)
	defer stopServing()
	ready, done := make(chan *Server), make(chan error, 1)
	go func() { done <- serveHTTP(serveCtx, address, func(s *Server) { ready <- s }, logger) }()
	select {
	case err := <-done:
		return nil, err
	case server := <-ready:
		results, err := suite.Run(ctx, server.listCases(scenarios), opts)
		stopServing()
		if drainErr := <-done; drainErr != nil {
			logger.Warn("the sandbox did not stop cleanly", "err", drainErr) // the results are unaffected
		}
		return results, err
	}
}

func (s *Server) listCases(scenarios []*Scenario) []suite.Case {
	var cases []suite.Case
	for _, scenario := range scenarios {
		steps, _ := json.Marshal(scenario.Steps) // a test encodes every scenario
		cases = append(cases, suite.Case{
			Scenario: scenario.Name,
			URL:      s.origin + buildRunPath(scenario.Name, suiteRunID) + config.MCPPath,
			Steps:    steps,
			GetReport: func() report.Report {
				if run, ok := s.findRun(scenario, suiteRunID); ok {
					return run.recorder.Report()
				}
				return scenario.newRecorder(suiteRunID).Report()
			},
		})
	}
	return cases
}
