package scheduler

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBreakerOpensAndCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		breaker := NewBreaker()
		for range failureThreshold {
			if breaker.GetOpenDuration("h") != 0 {
				t.Fatal("the circuit opened before failureThreshold")
			}
			breaker.RecordOutcome("h", false)
		}
		if breaker.GetOpenDuration("h") != openDuration || breaker.GetOpenDuration("other") != 0 {
			t.Fatalf("open durations = %v and %v, expected openDuration and 0", breaker.GetOpenDuration("h"), breaker.GetOpenDuration("other"))
		}
		time.Sleep(openDuration)
		if breaker.GetOpenDuration("h") != 0 {
			t.Error("the circuit is still open after openDuration")
		}
		if breaker.RecordOutcome("h", false); breaker.GetOpenDuration("h") == 0 {
			t.Error("another failure did not reopen the circuit")
		}
		if breaker.RecordOutcome("h", true); breaker.GetOpenDuration("h") != 0 {
			t.Error("a response did not close the circuit")
		}
	})
}
