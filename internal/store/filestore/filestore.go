// Package filestore is a [store.Store] for a few small entries that the processes of one
// machine update atomically. Unlike the embedded database, it costs nothing to open. An
// update is not synced to disk, so it survives a process's crash but not the machine's.
package filestore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"namebeta-mcp/internal/store"
)

const (
	// An entry's file holds its expiry in Unix microseconds, big-endian, followed by its value.
	fileExtension = ".entry"
	expirySize    = 8

	// lockTimeout is reached only if a process is suspended while it holds the lock.
	lockTimeout    = time.Second
	lockRetryDelay = time.Millisecond
)

// A Store keeps one file per key in a directory, under one advisory lock.
type Store struct {
	directory string
	mu        sync.Mutex // a Flock does not exclude the goroutines that share it
	fileLock  *flock.Flock
}

// Open returns the store in directory, which it creates if necessary. It fails if directory is not writable.
func Open(directory string) (*Store, error) {
	lockPath := filepath.Join(directory, "lock")
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(lockPath, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Store{directory: directory, fileLock: flock.New(lockPath)}, file.Close()
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, key string) (entry store.Entry, err error) {
	err = s.runLocked(ctx, func() error {
		entry, err = readEntry(s.buildPath(key))
		return err
	})
	return entry, err
}

// Update implements [store.Store].
func (s *Store) Update(ctx context.Context, key string, change store.Change) error {
	return s.runLocked(ctx, func() error {
		old, err := readEntry(s.buildPath(key))
		if err != nil {
			return err
		}
		next, err := change(old)
		if err != nil || next.Equal(old) {
			return err
		}
		return writeEntry(s.buildPath(key), next)
	})
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, prefix string, visit func(string, store.Entry) error) error {
	files, err := os.ReadDir(s.directory)
	if err != nil {
		return err
	}
	for _, file := range files {
		escapedKey, isEntry := strings.CutSuffix(file.Name(), fileExtension)
		key, err := url.QueryUnescape(escapedKey)
		if !isEntry || err != nil || !strings.HasPrefix(key, prefix) {
			continue
		}
		entry, err := s.Get(ctx, key)
		if err == nil && entry.Exists() {
			err = visit(key, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) buildPath(key string) string {
	return filepath.Join(s.directory, url.QueryEscape(key)+fileExtension)
}

func (s *Store) runLocked(ctx context.Context, work func() error) error {
	// The lock is held for microseconds, so waiting for it is better than failing at ctx's deadline.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTimeout)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.fileLock.TryLockContext(ctx, lockRetryDelay)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(s.directory, 0o700) == nil { // a cache cleaner may delete the directory
		_, err = s.fileLock.TryLockContext(ctx, lockRetryDelay)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", s.fileLock.Path(), err)
	}
	defer s.fileLock.Close()
	return work()
}

// readEntry returns the zero Entry for a file that is absent, truncated or expired.
func readEntry(path string) (store.Entry, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return store.Entry{}, err
	}
	if len(data) < expirySize {
		return store.Entry{}, nil
	}
	entry := store.Entry{Value: data[expirySize:]}
	if expiry := int64(binary.BigEndian.Uint64(data)); expiry != 0 {
		entry.Expires = time.UnixMicro(expiry)
	}
	return entry.UnlessExpired(), nil
}

// writeEntry overwrites before it truncates, so that a process killed in between loses no entry.
// A rename would be atomic, but makes some file systems write to disk first.
func writeEntry(path string, entry store.Entry) error {
	if !entry.Exists() {
		return os.Remove(path)
	}
	var expiry int64
	if !entry.Expires.IsZero() {
		expiry = entry.Expires.UnixMicro()
	}
	data := append(binary.BigEndian.AppendUint64(nil, uint64(expiry)), entry.Value...)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Close())
}
