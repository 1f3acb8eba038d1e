package price

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
)

// The format version is part of each file name, so that releases with different
// formats can share a directory.
const (
	snapshotFileSuffix = ".v1.json"
	backoffFileSuffix  = "-failures.v1.json"
	maxFileSize        = 16 << 20
)

// A fileCache persists snapshots in directory, unless that is empty. Writes are
// atomic, so processes can share it, and an unreadable file is a cache miss. Backoff
// state has its own file, so that a failure cannot overwrite another process's snapshot.
type fileCache struct{ directory string }

func (f fileCache) readSnapshot(id string) *snapshot {
	var stored snapshot
	if !f.readJSON(id+snapshotFileSuffix, &stored) || stored.countRows() == 0 || stored.FetchedAt.After(time.Now()) {
		return nil
	}
	return &stored
}

func (f fileCache) writeSnapshot(id string, next *snapshot) error {
	if err := f.writeJSON(id+snapshotFileSuffix, next); err != nil {
		return err
	}
	return f.writeBackoff(id, backoffState{})
}

func (f fileCache) readBackoff(id string) backoffState {
	var stored backoffState
	if !f.readJSON(id+backoffFileSuffix, &stored) || stored.FailureCount < 0 || time.Until(stored.RetryAt) > MaxBackoff {
		return backoffState{}
	}
	return stored
}

func (f fileCache) writeBackoff(id string, backoff backoffState) error {
	return f.writeJSON(id+backoffFileSuffix, backoff)
}

func (f fileCache) readJSON(fileName string, target any) bool {
	if f.directory == "" {
		return false
	}
	file, err := os.Open(filepath.Join(f.directory, fileName))
	if err != nil {
		return false
	}
	defer file.Close()
	return json.UnmarshalRead(io.LimitReader(file, maxFileSize), target) == nil
}

func (f fileCache) writeJSON(fileName string, value any) error {
	if f.directory == "" {
		return nil
	}
	data, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.directory, 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(f.directory, fileName), bytes.NewReader(data))
}
