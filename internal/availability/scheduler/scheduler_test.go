package scheduler

import (
	"context"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

var (
	host         = Host{Name: "rdap.test", Limit: ratelimit.Limit{Interval: time.Second, Burst: 2}}
	windowedHost = Host{Name: "rdap.test", Limit: ratelimit.Limit{Interval: 100 * time.Millisecond, Burst: 8, Volume: 40, Window: time.Minute}}
)

func newScheduler(shared store.Store) *Scheduler {
	return New(Options{Store: shared, StoreTimeout: time.Second, OnPause: func(Pause) {}})
}

// runWithFakeClock runs test under synctest, then advances the clock until the dispatchers have ended.
func runWithFakeClock(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute)
		test(t)
	})
}

// acquireWithin returns nil if account gets a permit of host within maxWait.
func acquireWithin(t *testing.T, scheduler *Scheduler, host Host, account string, maxWait time.Duration) *QueueTimeoutError {
	_, err := scheduler.AcquirePermit(t.Context(), []Host{host}, account, time.Now().Add(maxWait))
	queueErr, ok := errors.AsType[*QueueTimeoutError](err)
	if err != nil && !ok {
		t.Errorf("AcquirePermit(%q): %v", account, err)
	}
	return queueErr
}

// measureWait acquires a permit of host, and returns the wait.
func measureWait(t *testing.T, scheduler *Scheduler, account string) time.Duration {
	start := time.Now()
	if err := acquireWithin(t, scheduler, host, account, time.Hour); err != nil {
		t.Errorf("AcquirePermit(%q): %v", account, err)
	}
	return time.Since(start)
}

// A flakyStore fails while isDown is true.
type flakyStore struct {
	store.Memory
	isDown atomic.Bool
}

func (s *flakyStore) Update(ctx context.Context, key string, change store.Change) error {
	if s.isDown.Load() {
		return errors.New("store unavailable")
	}
	return s.Memory.Update(ctx, key, change)
}

func TestSchedulersShareOneRateLimit(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		shared := new(store.Memory)
		schedulers := [2]*Scheduler{newScheduler(shared), newScheduler(shared)}
		for i, expected := range []time.Duration{0, 0, time.Second, time.Second} {
			if actual := measureWait(t, schedulers[i%2], "a"); actual != expected {
				t.Errorf("permit %d waited %v, expected %v", i, actual, expected)
			}
		}
	})
}

func TestRandomCallersOfSeveralProcessesNeverExceedLimit(t *testing.T) {
	for seed := range uint64(10) {
		runWithFakeClock(t, func(t *testing.T) {
			random, shared, limit := rand.New(rand.NewPCG(seed, 0)), new(store.Memory), windowedHost.Limit
			schedulers := []*Scheduler{newScheduler(shared), newScheduler(shared), newScheduler(shared)}
			var (
				group       sync.WaitGroup
				mu          sync.Mutex
				permitTimes []time.Time
			)
			for range 500 {
				time.Sleep(time.Duration(random.ExpFloat64()*400) * time.Millisecond)
				scheduler, account := schedulers[random.IntN(3)], strconv.Itoa(random.IntN(4))
				maxWait := time.Duration(random.IntN(20_000)) * time.Millisecond
				group.Go(func() {
					start := time.Now()
					err := acquireWithin(t, scheduler, windowedHost, account, maxWait)
					if elapsed := time.Since(start); elapsed > maxWait {
						t.Errorf("seed %d: waited %v, expected at most %v", seed, elapsed, maxWait)
					}
					mu.Lock()
					defer mu.Unlock()
					if err == nil {
						permitTimes = append(permitTimes, time.Now())
					}
				})
			}
			group.Wait()
			if len(permitTimes) < 3*limit.Volume {
				t.Errorf("seed %d: %d permits, expected at least %d", seed, len(permitTimes), 3*limit.Volume)
			}
			for i, permitTime := range permitTimes {
				if i >= limit.Volume && permitTime.Sub(permitTimes[i-limit.Volume]) < limit.Window ||
					i >= limit.Burst && permitTime.Sub(permitTimes[i-limit.Burst]) < limit.Interval {
					t.Fatalf("seed %d: permit %d exceeds the limit", seed, i)
				}
			}
		})
	}
}

func TestNewAccountOvertakesLongQueue(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		scheduler, start := newScheduler(nil), time.Now()
		var grantedCount, shedCount atomic.Int32
		var group sync.WaitGroup
		for range 200 {
			group.Go(func() {
				if err := acquireWithin(t, scheduler, host, "heavy", 20*time.Second); err == nil {
					grantedCount.Add(1)
				} else if err.RetryAfter > 0 && time.Since(start) == 0 {
					shedCount.Add(1)
				}
			})
		}
		synctest.Wait()
		if actual := measureWait(t, scheduler, "light"); actual != time.Second {
			t.Errorf("the light account waited %v, expected 1s, the time of the next permit", actual)
		}
		group.Wait()
		if grantedCount.Load() != 21 || shedCount.Load() < 178 {
			t.Errorf("%d permits granted and %d callers shed immediately, expected 21 and at least 178", grantedCount.Load(), shedCount.Load())
		}
	})
}

func TestEachAccountLeavesPartOfVolumeWindow(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		scheduler := newScheduler(nil)
		var permitCounts []int
		var firstRetryAt time.Time
		for _, account := range []string{"a", "b", "c"} {
			for permitCount := 0; ; permitCount++ {
				if err := acquireWithin(t, scheduler, windowedHost, account, time.Second); err != nil {
					if permitCounts = append(permitCounts, permitCount); account == "a" {
						firstRetryAt = time.Now().Add(err.RetryAfter)
					}
					break
				}
			}
		}
		if expected := []int{30, 7, 2}; !slices.Equal(permitCounts, expected) {
			t.Errorf("permits per account = %v, expected %v", permitCounts, expected)
		}
		time.Sleep(time.Until(firstRetryAt))
		if err := acquireWithin(t, scheduler, windowedHost, "a", time.Second); err != nil {
			t.Errorf("AcquirePermit after RetryAfter: %v", err)
		}
	})
}

func TestAcquirePermitSpreadsOverHostsAndReroutes(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		scheduler, hosts := newScheduler(nil), []Host{host, {Name: "whois.test", Limit: host.Limit}}
		var hostIndexes []int
		for i := range 6 {
			if i == 5 {
				time.Sleep(100 * time.Millisecond)
				scheduler.AcquirePermit(t.Context(), hosts[1:], "", time.Now().Add(time.Hour)) //nolint:errcheck // it only makes hosts[0] the earlier one
				time.AfterFunc(time.Millisecond, func() { scheduler.BackOff(host, Rejection{RetryAfter: time.Minute}) })
			}
			hostIndex, err := scheduler.AcquirePermit(t.Context(), hosts, "", time.Now().Add(time.Hour))
			if hostIndexes = append(hostIndexes, hostIndex); err != nil {
				t.Fatal(err)
			}
		}
		if expected := []int{0, 0, 1, 1, 0, 1}; !slices.Equal(hostIndexes, expected) {
			t.Errorf("host indexes = %v, expected %v", hostIndexes, expected)
		}
	})
}

func TestPauseVoidsReservedPermitOfAnotherProcess(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		shared := new(store.Memory)
		scheduler := newScheduler(shared)
		measureWait(t, scheduler, "a")
		measureWait(t, scheduler, "a")
		time.AfterFunc(500*time.Millisecond, func() { newScheduler(shared).BackOff(host, Rejection{RetryAfter: 10 * time.Second}) })
		if actual := measureWait(t, scheduler, "a"); actual != 10500*time.Millisecond {
			t.Errorf("waited %v, expected 10.5s, the end of the pause", actual)
		}
	})
}

func TestBackoffDurations(t *testing.T) {
	for title, testCase := range map[string]struct {
		rejection       Rejection
		expectedSeconds []int
	}{
		"429 with Retry-After: 0": {Rejection{Cause: Throttled}, []int{1, 2, 4, 8}},
		"429 with Retry-After: 3": {Rejection{Cause: Throttled, RetryAfter: 3 * time.Second}, []int{3, 3, 4, 8}},
		"429 for one name":        {Rejection{Cause: Throttled, IsRetry: true}, []int{1, 1, 1}},
		"a ban of two days":       {Rejection{Cause: Throttled, RetryAfter: 48 * time.Hour}, []int{172800}},
		"403":                     {Rejection{Cause: Forbidden}, []int{2, 8, 32, 128, 512, 2048, 3600, 3600}},
		"503 for an hour":         {Rejection{Cause: ServerError, RetryAfter: time.Hour}, []int{30, 30}},
	} {
		runWithFakeClock(t, func(t *testing.T) {
			shared := new(store.Memory)
			for i, seconds := range testCase.expectedSeconds {
				scheduler := newScheduler(shared) // the state survives a restart
				pause := scheduler.BackOff(host, testCase.rejection)
				if scheduler.BackOff(host, testCase.rejection) != pause || pause != time.Duration(seconds)*time.Second {
					t.Errorf("%s: pause %d = %v, expected %ds, also after a second query that was in flight", title, i, pause, seconds)
				}
				if err := acquireWithin(t, newScheduler(shared), host, "", 0); err == nil || !err.IsPaused || err.RetryAfter != pause {
					t.Errorf("%s: AcquirePermit = %+v, expected a pause of %v", title, err, pause)
				}
				time.Sleep(pause)
			}
			scheduler := newScheduler(shared)
			measureWait(t, scheduler, "")
			scheduler.RecordResponse(host)
			if pause := scheduler.BackOff(host, testCase.rejection); pause != time.Duration(testCase.expectedSeconds[0])*time.Second {
				t.Errorf("%s: pause after a response = %v, expected %ds", title, pause, testCase.expectedSeconds[0])
			}
		})
	}
}

func TestRejectionsLowerRateUntilPenaltiesExpire(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		scheduler := newScheduler(nil)
		assertInterval := func(expected time.Duration) {
			t.Helper()
			measureWait(t, scheduler, "")
			measureWait(t, scheduler, "")
			if actual := measureWait(t, scheduler, ""); actual != expected {
				t.Errorf("interval = %v, expected %v", actual, expected)
			}
		}
		for _, expected := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			scheduler.BackOff(host, Rejection{RetryAfter: time.Second})
			assertInterval(expected)
		}
		for _, expected := range []time.Duration{2 * time.Second, time.Second} {
			time.Sleep(penaltyTTL)
			assertInterval(expected)
		}
	})
}

func TestOneProbePrecedesOtherQueriesAfterServerError(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		scheduler := newScheduler(nil)
		scheduler.BackOff(windowedHost, Rejection{Cause: ServerError, RetryAfter: time.Hour})
		if err := acquireWithin(t, scheduler, windowedHost, "", time.Hour); err == nil {
			t.Error("a caller waited for a host that is failing")
		}
		for permitCount, expected := range map[int]time.Duration{1: 30 * time.Second, 2: 30500 * time.Millisecond, 3: 30600 * time.Millisecond} {
			if actual := scheduler.EstimateDelay([]Host{windowedHost}, "", permitCount); actual != expected {
				t.Errorf("EstimateDelay(%d) = %v, expected %v", permitCount, actual, expected)
			}
		}
	})
}

func TestBudgetSurvivesStoreOutage(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		shared := new(flakyStore)
		var reportedPauses []Pause
		scheduler := New(Options{Store: shared, StoreTimeout: time.Second, OnPause: func(pause Pause) { reportedPauses = append(reportedPauses, pause) }})
		measureWait(t, scheduler, "")
		shared.isDown.Store(true)
		if first, second := measureWait(t, scheduler, ""), measureWait(t, scheduler, ""); first != 0 || second != time.Second {
			t.Errorf("waits during the outage = %v and %v, expected 0s and 1s", first, second)
		}
		scheduler.BackOff(host, Rejection{Cause: Forbidden, RetryAfter: time.Hour})
		shared.isDown.Store(false)
		scheduler.LoadBudget(host)
		pauses, err := ListPauses(t.Context(), shared)
		if err != nil || len(pauses) != 1 || len(reportedPauses) != 1 || pauses[0].Cause != Forbidden || time.Until(pauses[0].Until) != time.Hour {
			t.Errorf("ListPauses = %v, %v, and %v were reported; expected one pause of an hour", pauses, err, reportedPauses)
		}
	})
}

func TestEntryWithOnlyTwoTimesIsRead(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) { // the fake clock starts at 2000-01-01T00:00:00Z
		shared := new(store.Memory)
		value, _ := hex.DecodeString("00035d013edaa940" + "00035d013ecb6700") // 00:01:01, then 00:01:00
		if err := shared.Update(t.Context(), "pace:rdap.test", func(store.Entry) (store.Entry, error) { return store.Entry{Value: value}, nil }); err != nil {
			t.Fatal(err)
		}
		if err := acquireWithin(t, newScheduler(shared), host, "", time.Second); err == nil || !err.IsPaused || err.RetryAfter != time.Minute {
			t.Errorf("AcquirePermit = %+v, expected a pause of a minute", err)
		}
	})
}

// A readOnlyStore reads entries, and rejects every write.
type readOnlyStore struct{ store.Store }

func (s readOnlyStore) Update(ctx context.Context, key string, change store.Change) error {
	entry, _ := s.Get(ctx, key)
	_, _ = change(entry)
	return errors.New("no space left on device")
}

func TestStoredPauseAppliesWhileStoreRejectsWrites(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		shared := new(store.Memory)
		newScheduler(shared).BackOff(host, Rejection{RetryAfter: time.Hour})
		if err := acquireWithin(t, newScheduler(readOnlyStore{shared}), host, "", time.Second); err == nil || !err.IsPaused {
			t.Errorf("AcquirePermit = %v, expected a pause", err)
		}
	})
}

func TestCorruptEntryDoesNotBlockHost(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T) {
		random := rand.NewChaCha8([32]byte{})
		for size := range 200 {
			shared, value := new(store.Memory), make([]byte, size)
			_, _ = random.Read(value)
			_ = shared.Update(t.Context(), keyPrefix+windowedHost.Name, func(store.Entry) (store.Entry, error) { return store.Entry{Value: value}, nil })
			if err := acquireWithin(t, newScheduler(shared), windowedHost, "", time.Second); err != nil {
				t.Errorf("entry %x: %v", value, err)
			}
		}
	})
}
