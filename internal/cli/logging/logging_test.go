package logging_test

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/cli/logging"
)

func TestWriterDropsRecordsWhileReaderIsStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		writer, record := logging.NewWriter(pipe), strings.Repeat("a", 1023)+"\n"
		fmt.Fprintln(writer, "first")
		synctest.Wait()
		for range 3000 {
			fmt.Fprint(writer, record)
		}
		writer.Flush(time.Second) // It times out.

		go func() {
			writer.Flush(time.Hour)
			fmt.Fprintln(writer, "last")
			writer.Flush(time.Hour)
			pipe.Close()
		}()
		output, _ := io.ReadAll(reader)

		rest, ok := strings.CutPrefix(string(output), "first\n"+strings.Repeat(record, 1024))
		if !ok || !strings.HasSuffix(rest, `"count":1976}`+"\nlast\n") || strings.Count(rest, "\n") != 2 {
			t.Errorf("output ends with %.300q; expected 1,024 records, the count of the other 1,976, and the last record", rest)
		}
	})
}

func TestSamplerLimitsRecordsThatCostClientsNothing(t *testing.T) {
	for _, test := range []struct {
		name     string
		level    slog.Level
		attrs    []any
		expected int
	}{
		{"answered", slog.LevelInfo, []any{"status", 200, "account", "ada"}, 1001},
		{"over quota", slog.LevelInfo, []any{"status", 429, "account", "ada"}, 201},
		{"no token", slog.LevelInfo, []any{"status", 401}, 201},
		{"preflight", slog.LevelInfo, []any{"status", 204}, 201},
		{"warning", slog.LevelWarn, nil, 201},
		{"not a request", slog.LevelInfo, nil, 1001},
	} {
		synctest.Test(t, func(t *testing.T) {
			var output strings.Builder
			logger := slog.New(logging.NewSampler(slog.NewTextHandler(&output, nil)))
			for i := range 1001 {
				if i == 1000 {
					time.Sleep(time.Second)
				}
				logger.With("index", i).Log(t.Context(), test.level, "request", test.attrs...)
			}
			actual, hasCount := strings.Count(output.String(), "\n"), strings.HasSuffix(output.String(), "suppressed=800\n")
			if actual != test.expected || hasCount != (test.expected == 201) {
				t.Errorf("%s: %d records, suppressed=800 is %v; expected %d records", test.name, actual, hasCount, test.expected)
			}
		})
	}
}
