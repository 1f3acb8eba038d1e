package zoneindex

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/aftermarket"
)

const (
	statInterval   = time.Second // between checks of whether a file has changed
	reloadInterval = time.Minute // between attempts to load an unchanged file that was rejected

	// A lookup waits this long for a file's verification, which then continues in the background.
	maxFirstLoadWait = 2 * time.Second
	maxReloadWait    = 20 * time.Millisecond // if the previous index can serve meanwhile
)

// An Outcome is what the indexes say about a name.
type Outcome uint8

// The outcomes.
const (
	Unindexed Outcome = iota // the name's suffix has no usable index
	Miss                     // the name was not delegated, which does not prove that it is unregistered
	Hit                      // the name was delegated
)

// A Match is the result of a lookup.
type Match struct {
	Outcome Outcome
	Class   aftermarket.Class
	Time    time.Time // when the zone's data held
}

// A Set serves the indexes in a directory, to which it never writes. It loads a file on first use, and
// again after a lookup finds it changed. It is safe for concurrent use. A nil Set has no indexes.
type Set struct {
	directory string
	logger    *slog.Logger
	slots     sync.Map // suffix → *slot

	// While the directory does not exist, this is the Unix time in nanoseconds of the next check. Then it is zero.
	nextDirectoryStat atomic.Int64
}

// A slot holds the last good index of one suffix.
type slot struct {
	mu       sync.Mutex
	nextStat time.Time
	file     fs.FileInfo // of the latest load; nil if there is no file
	loadedAt time.Time
	err      error // of the latest load

	index     *index
	indexFile fs.FileInfo

	loadDone     chan struct{} // nil unless a load is in flight
	waitDeadline time.Time     // of lookups, for loadDone
}

// NewSet returns the set in directory, which need not exist. It reads no file.
func NewSet(directory string, logger *slog.Logger) *Set {
	s := &Set{directory: directory, logger: logger}
	s.nextDirectoryStat.Store(1)
	return s
}

// Lookup finds name in the index of its suffix, unless that has expired at now, which is the current time.
func (s *Set) Lookup(name domain.Name, now time.Time) Match {
	var matches [1]Match
	s.LookupAll([]domain.Name{name}, now, matches[:])
	return matches[0]
}

// LookupAll sets matches[i] to the match of names[i]. In a large index it is several times faster than [Set.Lookup].
func (s *Set) LookupAll(names []domain.Name, now time.Time, matches []Match) {
	if s == nil || !s.hasDirectory(now) {
		clear(matches)
		return
	}
	for len(names) > 0 {
		suffix, count := names[0].Suffix(), 1
		for count < min(len(names), BatchSize) && names[count].Suffix() == suffix {
			count++
		}
		// After a memory fault, the next pollSlot discards the index.
		if index := s.getIndex(suffix, now); index == nil || index.IsExpired(now) || index.findNames(names[:count], matches) != nil {
			clear(matches[:count])
		}
		names, matches = names[count:], matches[count:]
	}
}

// getIndex returns the last good index of suffix, or nil.
func (s *Set) getIndex(suffix string, now time.Time) *index {
	slot := s.getSlot(suffix)
	index, loadDone, waitDeadline := s.pollSlot(slot, suffix, now)
	if loadDone != nil && now.Before(waitDeadline) {
		select {
		case <-loadDone:
			index, _ = slot.getState()
		case <-time.After(time.Until(waitDeadline)):
		}
	}
	return index
}

// A State describes the file of one suffix.
type State struct {
	Info       // of the last good index; only Suffix is set if there is none
	Err  error // why the current file is rejected
}

// List loads every index, and returns their states in file name order.
func (s *Set) List() ([]State, error) {
	if s == nil {
		return nil, nil
	}
	files, err := os.ReadDir(s.directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var states []State
	for _, file := range files {
		suffix, isIndex := strings.CutSuffix(file.Name(), fileExtension)
		if !isIndex || strings.HasPrefix(suffix, ".") {
			continue
		}
		slot := s.getSlot(suffix)
		if _, loadDone, _ := s.pollSlot(slot, suffix, time.Now()); loadDone != nil {
			<-loadDone
		}
		if index, err := slot.getState(); index != nil {
			states = append(states, State{index.Info, err})
		} else if err != nil {
			states = append(states, State{Info{Suffix: suffix}, err})
		}
	}
	return states, nil
}

// hasDirectory minimizes the cost of a lookup for a process that has no indexes.
func (s *Set) hasDirectory(now time.Time) bool {
	nextStat := s.nextDirectoryStat.Load()
	if nextStat == 0 || now.UnixNano() < nextStat {
		return nextStat == 0
	}
	if _, err := os.Stat(s.directory); err != nil {
		s.nextDirectoryStat.Store(now.Add(statInterval).UnixNano())
		return false
	}
	s.nextDirectoryStat.Store(0)
	return true
}

func (s *Set) getSlot(suffix string) *slot {
	value, ok := s.slots.Load(suffix)
	if !ok {
		value, _ = s.slots.LoadOrStore(strings.Clone(suffix), new(slot))
	}
	return value.(*slot)
}

// pollSlot starts a load if the file of suffix has changed, and returns the slot's fields.
func (s *Set) pollSlot(slot *slot, suffix string, now time.Time) (_ *index, loadDone <-chan struct{}, waitDeadline time.Time) {
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.loadDone != nil || now.Before(slot.nextStat) {
		return slot.index, slot.loadDone, slot.waitDeadline
	}
	slot.nextStat = now.Add(statInterval)
	file, err := os.Stat(buildPath(s.directory, suffix))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		slot.file, slot.index, slot.err = nil, nil, nil
	case err != nil:
		slot.file, slot.err = nil, err
	case !isUnchanged(slot.file, file) || slot.err != nil && now.Sub(slot.loadedAt) > reloadInterval:
		slot.waitDeadline = now.Add(maxReloadWait)
		if slot.index == nil {
			slot.waitDeadline = now.Add(maxFirstLoadWait)
		}
		slot.file, slot.loadedAt, slot.loadDone = file, now, make(chan struct{})
		go s.loadSlot(slot, suffix)
	}
	return slot.index, slot.loadDone, slot.waitDeadline
}

// loadSlot replaces the slot's index. If the file is rejected, the previous index remains.
func (s *Set) loadSlot(slot *slot, suffix string) {
	index, err := openIndex(s.directory, suffix)
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if err != nil && slot.err == nil {
		s.logger.Warn("zone index refused", "suffix", suffix, "err", err)
	}
	if err == nil || os.SameFile(slot.indexFile, slot.file) { // a write in place also changes the previous mapping
		slot.index, slot.indexFile = index, slot.file
	}
	close(slot.loadDone)
	slot.err, slot.loadDone = err, nil
}

func (s *slot) getState() (*index, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.index, s.err
}

func isUnchanged(previous, current fs.FileInfo) bool {
	return os.SameFile(previous, current) && previous.Size() == current.Size() && previous.ModTime().Equal(current.ModTime())
}
