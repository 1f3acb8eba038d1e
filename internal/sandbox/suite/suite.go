// Package suite runs a client program once per scenario, and presents the reports as a table, as
// JUnit XML and as JSON.
package suite

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"namebeta-mcp/internal/sandbox/report"
)

// The environment variables of the client. The official conformance suite also sets ScenarioVariable.
const (
	ScenarioVariable = "MCP_CONFORMANCE_SCENARIO"
	StepsVariable    = "MCP_SANDBOX_STEPS"
)

const (
	// maxOutputBytes is how much of the end of a client's output is kept.
	maxOutputBytes = 16 << 10

	// outputTimeout limits the wait for output from a process that the client left running.
	outputTimeout = time.Second
)

// A Case is one run that a client must pass.
type Case struct {
	Scenario string
	URL      string // of the run's endpoint
	Steps    []byte // as JSON

	// GetReport is called after the client has exited.
	GetReport func() report.Report
}

// Options configure [Run]. Only Baseline is optional.
type Options struct {
	// Command is the client's program and arguments, to which a case's URL is appended.
	Command []string

	// Timeout applies to each execution of Command.
	Timeout time.Duration

	// Parallelism is the maximum number of concurrent executions.
	Parallelism int

	Baseline Baseline
}

// Run executes the client for each case, and returns the results in the order of cases. It returns
// an error only if the client cannot start or ctx is canceled.
func Run(ctx context.Context, cases []Case, opts Options) (Results, error) {
	results := make(Results, len(cases))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(opts.Parallelism)
	for i, c := range cases {
		group.Go(func() (err error) {
			results[i], err = runCase(groupCtx, c, opts)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, ctx.Err()
}

func runCase(ctx context.Context, c Case, opts Options) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, opts.Command[0], opts.Command[1:]...)
	cmd.Args = append(cmd.Args, c.URL)
	cmd.Env = append(cmd.Environ(), ScenarioVariable+"="+c.Scenario, StepsVariable+"="+string(c.Steps))
	var output tailBuffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, outputTimeout
	killDescendants := isolateProcess(cmd)

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Result{}, fmt.Errorf("start the client: %w", err)
	}
	_ = cmd.Wait() // ProcessState has the cause
	killDescendants()

	result := Result{Report: c.GetReport(), Seconds: time.Since(start).Seconds(), Output: strings.ToValidUTF8(string(output), "\uFFFD")}
	switch state := cmd.ProcessState; {
	case state.Success():
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		result.ClientError = fmt.Sprintf("The client did not exit within the timeout of %v.", opts.Timeout)
	default:
		result.ClientError = fmt.Sprintf("The client ended with %v.", state)
	}
	result.Outcome = opts.Baseline.classifyResult(result)
	return result, nil
}

// A tailBuffer holds the last maxOutputBytes that were written to it.
type tailBuffer []byte

func (b *tailBuffer) Write(data []byte) (int, error) {
	*b = append(*b, data...)
	*b = (*b)[max(0, len(*b)-maxOutputBytes):]
	return len(data), nil
}
