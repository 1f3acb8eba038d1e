package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/sandbox/suite"
)

func (e *env) newSandboxTestCommand() *cli.Command {
	return &cli.Command{
		Name:      "test",
		Usage:     "Run an MCP client through every scenario, and report the results",
		ArgsUsage: "-- CLIENT…",
		Description: "CLIENT runs once per scenario, with the endpoint's URL as its last argument, the scenario's name in\n" +
			suite.ScenarioVariable + " and its steps in " + suite.StepsVariable + ". The sandbox listens on an unused\n" +
			"loopback port, unless --listen is set. The exit code is 1 if a scenario fails or is incomplete unexpectedly.",
		StopOnNthArg: new(1),
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "scenario", Usage: "Run only the scenario `NAME`."},
			&cli.StringFlag{Name: "expected-failures", TakesFile: true, Usage: "`FILE` with one SCENARIO or SCENARIO:CHECK per line that may fail."},
			&cli.StringFlag{Name: "junit", TakesFile: true, Usage: "Write the results to `FILE` as JUnit XML."},
			&cli.StringFlag{Name: "json", TakesFile: true, Usage: "Write the results to `FILE` as JSON, with every request."},
			&cli.DurationFlag{Name: "timeout", Value: 20 * time.Second, Usage: "Kill a client that runs for longer than `DURATION`."},
			&cli.IntFlag{Name: "parallel", Value: 8, Usage: "Run up to `N` clients at a time."},
		},
		Action: e.runSandboxTest,
	}
}

func (e *env) runSandboxTest(ctx context.Context, cmd *cli.Command) error {
	opts, err := parseSuiteOptions(cmd)
	if err != nil {
		return err
	}
	scenarios, err := selectScenarios(cmd.StringSlice("scenario"))
	if err != nil {
		return err
	}
	if !cmd.IsSet("listen") {
		// A public URL would direct the client to another server.
		e.cfg.Address.Listen.Port, e.cfg.Address.PublicURL = 0, nil
	}
	if !cmd.IsSet("log-level") {
		e.cfg.LogLevel = slog.LevelError + 1 // the scenarios cause errors by design
	}
	results, err := sandbox.RunSuite(ctx, e.cfg.Address, scenarios, opts, e.newLogger())
	if err != nil {
		return err
	}
	err = errors.Join(results.WriteTable(e.stdout), writeResultFile(cmd, "junit", results.WriteJUnit), writeResultFile(cmd, "json", results.WriteJSON))
	if failureCount := results.Count(suite.Failure); err == nil && failureCount > 0 {
		return fmt.Errorf("%d of %d scenarios failed unexpectedly", failureCount, len(results))
	}
	return err
}

func parseSuiteOptions(cmd *cli.Command) (suite.Options, error) {
	opts := suite.Options{Command: cmd.Args().Slice(), Timeout: cmd.Duration("timeout"), Parallelism: cmd.Int("parallel")}
	switch {
	case len(opts.Command) == 0:
		return opts, usageErrorf("usage: %s [options] %s", cmd.FullName(), cmd.ArgsUsage)
	case opts.Timeout <= 0:
		return opts, usageErrorf("--timeout is %v, and must be positive", opts.Timeout)
	case opts.Parallelism <= 0:
		return opts, usageErrorf("--parallel is %d, and must be positive", opts.Parallelism)
	}
	if _, err := exec.LookPath(opts.Command[0]); err != nil {
		return opts, usageErrorf("%w; give the client's program and each of its arguments separately, after --", err)
	}
	path := cmd.String("expected-failures")
	if path == "" {
		return opts, nil
	}
	text, err := os.ReadFile(path)
	if err == nil {
		opts.Baseline, err = suite.ParseBaseline(string(text), listScenarioNames())
	}
	if err != nil {
		return opts, usageErrorf("--expected-failures: %w", err)
	}
	return opts, nil
}

func listScenarioNames() (names []string) {
	for _, s := range sandbox.Scenarios {
		names = append(names, s.Name)
	}
	return names
}

// selectScenarios returns each of the named scenarios once, or all of them if names is empty.
func selectScenarios(names []string) ([]*sandbox.Scenario, error) {
	for _, name := range names {
		if _, exists := sandbox.FindScenario(name); !exists {
			return nil, usageErrorf("--scenario: %q is not one of %s", name, strings.Join(listScenarioNames(), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(sandbox.Scenarios), func(s *sandbox.Scenario) bool {
		return len(names) > 0 && !slices.Contains(names, s.Name)
	}), nil
}

// writeResultFile writes the file that flagName specifies, if any, and creates its directory.
func writeResultFile(cmd *cli.Command, flagName string, write func(io.Writer) error) error {
	path := cmd.String(flagName)
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	err := errors.Join(write(&content), os.MkdirAll(filepath.Dir(path), 0o777))
	if err == nil {
		err = os.WriteFile(path, content.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("--%s: %w", flagName, err)
	}
	return nil
}
