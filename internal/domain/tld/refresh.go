package tld

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"
)

// IANAOrigin is the origin that publishes the TLD list and the RDAP bootstrap.
const IANAOrigin = "https://data.iana.org"

const (
	initialRefreshDelay = 2 * time.Second // avoids competing with the first tool call
	refreshInterval     = 24 * time.Hour
	retryInterval       = 15 * time.Minute
	fetchTimeout        = 30 * time.Second
	maxFileBytes        = 4 << 20
)

// RunRefreshLoop calls [Table.Refresh] every refreshInterval until ctx is done.
func (t *Table) RunRefreshLoop(ctx context.Context, client *http.Client, logger *slog.Logger) {
	for delay := initialRefreshDelay; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		delay = refreshInterval
		if err := t.Refresh(ctx, client, IANAOrigin); err != nil && ctx.Err() == nil {
			logger.Warn("TLD table refresh failed; using the previous table", "err", err)
			delay = retryInterval
		}
	}
}

// Refresh rebuilds the table from the TLD list and RDAP bootstrap at origin. If either is
// malformed or incomplete, it returns an error and leaves the table unchanged.
func (t *Table) Refresh(ctx context.Context, client *http.Client, origin string) error {
	tlds, err := fetchFile(ctx, client, origin+"/TLD/tlds-alpha-by-domain.txt", ParseList)
	if err != nil {
		return err
	}
	baseURLs, err := fetchFile(ctx, client, origin+"/rdap/dns.json", ParseBootstrap)
	if err != nil {
		return err
	}
	oldRoot := t.current.Load().root
	root := make(map[string]rootRow, len(tlds))
	for _, name := range tlds {
		row, known := oldRoot[name]
		if !known {
			row.kind = kindNewGeneric
			if len(name) == 2 || strings.HasPrefix(name, "xn--") && baseURLs[name] == "" {
				row.kind = KindCountry
			}
		}
		row.rdap = baseURLs[name]
		root[name] = row
	}
	// The root zone changes by a few TLDs a month, so a loss above 5% indicates a corrupt file.
	removedCount := 0
	for name, oldRow := range oldRoot {
		if newRow, ok := root[name]; !ok || oldRow.rdap != "" && newRow.rdap == "" {
			removedCount++
		}
	}
	if removedCount > len(oldRoot)/20 || root["com"].rdap == "" {
		return fmt.Errorf("IANA data rejected as incomplete: %d of %d known TLDs are missing or lost their RDAP URL", removedCount, len(oldRoot))
	}
	t.current.Store(buildSnapshot(root, t.options))
	return nil
}

func fetchFile[T any](ctx context.Context, client *http.Client, url string, parse func([]byte) (T, error)) (parsed T, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return parsed, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return parsed, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return parsed, fmt.Errorf("fetch %s: HTTP status %d", url, resp.StatusCode)
	}
	text, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxFileBytes))
	if err != nil {
		return parsed, fmt.Errorf("fetch %s: %w", url, err)
	}
	return parse(text)
}
