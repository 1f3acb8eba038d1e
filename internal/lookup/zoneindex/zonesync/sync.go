// Package zonesync downloads zones into a directory of indexes: gTLDs from ICANN's CZDS (czds.go), and
// open ccTLDs by zone transfer (axfr.go). As CZDS's terms require, it downloads a zone at most once in 24 hours.
package zonesync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"namebeta-mcp/internal/lookup/zoneindex"
)

const (
	downloadInterval = 24 * time.Hour
	retryInterval    = time.Hour // after a failure that did not count as a download
	idleTimeout      = 2 * time.Minute

	// maxDueWait is how long Sync waits for a zone to become due. Otherwise a
	// daily job that starts a little earlier than the day before would skip a day.
	maxDueWait = 15 * time.Minute

	// markerExtension is that of the file that holds the time of a zone's latest download.
	markerExtension = ".downloaded"
)

var errIdleTimeout = fmt.Errorf("no data received for %v", idleTimeout)

// Options configure a sync.
type Options struct {
	Directory string
	// Suffixes are the zones to download. Empty means all that are open, or that the CZDS account may download.
	Suffixes []string
	// CZDSUser may be empty if Suffixes has only open zones.
	CZDSUser, CZDSPassword string
	Transport              http.RoundTripper
	UserAgent              string
	// Servers are the open zones, such as [OpenServers].
	Servers map[string]string
}

// Validate returns an error if the options cannot give one of Suffixes.
func (o Options) Validate() error {
	if (o.CZDSUser == "") != (o.CZDSPassword == "") {
		return errors.New("--czds-user and --czds-password must be set together")
	}
	for _, suffix := range o.Suffixes {
		if o.CZDSUser == "" && o.Servers[suffix] == "" {
			return fmt.Errorf("the zone of .%s requires --czds-user and --czds-password; only %s are open",
				suffix, strings.Join(slices.Sorted(maps.Keys(o.Servers)), ", "))
		}
	}
	return nil
}

// A Result is the outcome for one zone. If Err is nil and Info is zero, the zone was not due.
type Result struct {
	Suffix       string // empty if the CZDS zones could not be listed
	Info         zoneindex.Info
	Err          error
	NextDownload time.Time // the earliest; zero after a failure that did not count as a download
}

// A startDownload returns a zone, and the time at which its data held, or zero. Canceling ctx ends the download.
type startDownload func(ctx context.Context) (zone io.ReadCloser, zoneTime time.Time, err error)

// Sync downloads and imports each zone that is due, and calls onResult after each zone.
// It returns an error only if it cannot write to the directory, or ctx is done.
func Sync(ctx context.Context, options Options, onResult func(Result)) error {
	importer, err := zoneindex.OpenImporter(ctx, options.Directory) // its lock also guards the markers
	if err != nil {
		return err
	}
	defer importer.Close()
	s := syncer{options, importer}
	downloads := map[string]startDownload{}
	missingErr := errors.New("the CZDS account is not approved for this zone, and it is not an open zone")
	if s.needsCZDS() {
		if downloads, err = listCZDSZones(ctx, options); err != nil {
			onResult(Result{Err: err})
			downloads, missingErr = map[string]startDownload{}, errors.New("the CZDS zones could not be listed")
		}
	}
	for suffix, server := range options.Servers {
		downloads[suffix] = func(ctx context.Context) (io.ReadCloser, time.Time, error) { return startTransfer(ctx, server, suffix) }
	}
	suffixes := slices.Clone(options.Suffixes)
	if len(suffixes) == 0 {
		suffixes = slices.Collect(maps.Keys(downloads))
	}
	slices.Sort(suffixes)
	for _, suffix := range slices.Compact(suffixes) {
		start, ok := downloads[suffix]
		if !ok {
			start = func(context.Context) (io.ReadCloser, time.Time, error) { return nil, time.Time{}, missingErr }
		}
		result := s.syncZone(ctx, suffix, start)
		if ctx.Err() != nil {
			break
		}
		if result.Err != nil {
			result.Err = fmt.Errorf(".%s: %w", suffix, result.Err)
		}
		onResult(result)
	}
	return ctx.Err()
}

// RunLoop syncs now, and then whenever a zone is due, until ctx is done.
func RunLoop(ctx context.Context, options Options, logger *slog.Logger) {
	for ctx.Err() == nil {
		nextRun := time.Now().Add(downloadInterval)
		logResult := func(result Result) {
			if result.Err != nil {
				logger.Warn("zone sync failed", "err", result.Err)
			} else if result.Info.NameCount > 0 {
				logger.Info("zone imported", "suffix", result.Suffix, "names", result.Info.NameCount, "zone_time", result.Info.Time)
			}
			if result.NextDownload.IsZero() {
				result.NextDownload = time.Now().Add(retryInterval)
			}
			if result.NextDownload.Before(nextRun) {
				nextRun = result.NextDownload
			}
		}
		if err := Sync(ctx, options, logResult); err != nil && ctx.Err() == nil {
			logResult(Result{Err: err})
		}
		sleepUntil(ctx, nextRun)
	}
}

type syncer struct {
	Options
	importer *zoneindex.Importer
}

// needsCZDS avoids an authentication, which is rate limited, if no listed CZDS zone is due.
func (s syncer) needsCZDS() bool {
	return s.CZDSUser != "" && (len(s.Suffixes) == 0 || slices.ContainsFunc(s.Suffixes, func(suffix string) bool {
		nextDownload, _ := s.readNextDownload(suffix) // syncZone reports the error
		return s.Servers[suffix] == "" && time.Until(nextDownload) <= maxDueWait
	}))
}

func (s syncer) syncZone(ctx context.Context, suffix string, start startDownload) Result {
	nextDownload, err := s.readNextDownload(suffix)
	if err != nil || time.Until(nextDownload) > maxDueWait {
		return Result{Suffix: suffix, Err: err, NextDownload: nextDownload}
	}
	sleepUntil(ctx, nextDownload)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idleTimer := time.AfterFunc(idleTimeout, func() { cancel(errIdleTimeout) })
	defer idleTimer.Stop()
	zone, zoneTime, err := start(ctx)
	if err != nil {
		return Result{Suffix: suffix, Err: err}
	}
	defer zone.Close()
	// A download counts from its first byte, even if it is then interrupted or rejected.
	startTime := time.Now()
	if err := atomic.WriteFile(s.buildMarkerPath(suffix), strings.NewReader(startTime.UTC().Format(time.RFC3339Nano)+"\n")); err != nil {
		return Result{Suffix: suffix, Err: err, NextDownload: startTime.Add(downloadInterval)}
	}
	info, err := s.importer.Import(ctx, idleReader{zone, idleTimer}, zoneindex.ImportOptions{Suffix: suffix, Time: zoneTime})
	return Result{Suffix: suffix, Info: info, Err: err, NextDownload: startTime.Add(downloadInterval)}
}

// readNextDownload returns the zero Time for a zone that was never downloaded.
func (s syncer) readNextDownload(suffix string) (time.Time, error) {
	path := s.buildMarkerPath(suffix)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	lastDownload, err := time.Parse(time.RFC3339, strings.TrimSpace(string(text)))
	if err != nil {
		return time.Time{}, fmt.Errorf("%s is corrupt; delete it to allow a download: %w", path, err)
	}
	return lastDownload.Add(downloadInterval), nil
}

func (s syncer) buildMarkerPath(suffix string) string {
	return filepath.Join(s.Directory, suffix+markerExtension)
}

// An idleReader runs timer only during a Read, so that it measures the server's delay and not the import's.
type idleReader struct {
	reader io.Reader
	timer  *time.Timer
}

func (r idleReader) Read(buffer []byte) (int, error) {
	r.timer.Reset(idleTimeout)
	defer r.timer.Stop()
	return r.reader.Read(buffer)
}

func sleepUntil(ctx context.Context, deadline time.Time) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	<-ctx.Done()
}
