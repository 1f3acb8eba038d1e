package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/sqlite"
)

const (
	fixDataDirectory = "Give --data a directory that this user can write to. If the database is corrupt, restore a backup."
	fixRedis         = "Check that Redis is running, that --redis has its address and password, and that it has the configuration named above."
	fixEmptyStore    = "If a server has already used this store, restore a backup. Otherwise the first serve or key create fills it."
)

func (d Dependencies) checkStore(ctx context.Context) []Finding {
	if d.Storage.Redis != "" {
		return []Finding{d.pingStore(ctx, "Redis", fixRedis)}
	}
	dir, err := d.Storage.DataDir()
	if err == nil {
		// Opening would create it, possibly as the wrong user or in a mistyped directory.
		err = sqlite.CheckDirectory(dir)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []Finding{{"Store", OK, "none yet in " + dir + "; only serve and key need one, and they create it", ""}}
	case err != nil:
		return []Finding{{"Store", Failed, err.Error(), selectFix(err, fixDataDirectory)}}
	}
	return []Finding{d.pingStore(ctx, "SQLite in "+dir, fixDataDirectory)}
}

func (d Dependencies) pingStore(ctx context.Context, description, fix string) Finding {
	// A store logs a warning for each unsafe configuration that it accepts.
	var warnings strings.Builder
	log := slog.New(slog.NewTextHandler(&warnings, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: dropTimeAndLevel}))
	start := time.Now()
	backend, err := d.OpenStore(ctx, log)
	var keys []auth.Key
	if err == nil {
		if err = backend.CheckHealth(ctx); err == nil {
			keys, err = auth.NewKeys(backend.Records()).List(ctx)
		}
		err = errors.Join(err, backend.Close())
	}
	switch {
	case err != nil:
		return Finding{"Store", Failed, joinLines(err.Error()), selectFix(err, fix)}
	case warnings.Len() > 0:
		return Finding{"Store", Warning, joinLines(warnings.String()), fix}
	case len(keys) == 0: // A server creates the owner's key when it starts.
		return Finding{"Store", Warning, description + " holds no valid access key: it may be new, or flushed", fixEmptyStore}
	}
	return Finding{"Store", OK, description + " responded in " + formatElapsed(start), ""}
}

var problemFixes = map[store.Problem]string{
	store.ReadOnly: "Make the store writable: check its file's mode and its disk, or that --redis names the master and that Redis can write to its disk.",
	store.Full:     "Free space on the store's disk, or raise Redis's maxmemory.",
	store.DataLost: "Stop every server, restore a backup (store restore, or Redis's own files), and start them again. Without a backup they start with an empty store.",
}

func selectFix(err error, defaultFix string) string {
	return cmp.Or(problemFixes[store.ClassifyProblem(err)], defaultFix)
}

func dropTimeAndLevel(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
		return slog.Attr{}
	}
	return a
}

func joinLines(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "; ") }
