package httptransport_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"namebeta-mcp/quota"
)

func TestConcurrentCallsConsumeExactQuota(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	key := f.createAccount("busy", quota.Unlimited, 25)
	var successCount, rejectedCount atomic.Int32
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			switch actual := f.sendCall("", newCheckCall("a.com").withToken(key)); {
			case actual.status == http.StatusOK && actual.reason() == "":
				successCount.Add(1)
			case actual.status == http.StatusTooManyRequests:
				rejectedCount.Add(1)
			}
		})
	}
	wg.Wait()
	if successCount.Load() != 25 || rejectedCount.Load() != 75 {
		t.Errorf("%d successes and %d rejections, expected 25 and 75", successCount.Load(), rejectedCount.Load())
	}
}

func TestOnlySuccessfulCallsConsumeDailyQuota(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	key := f.createAccount("payer", 50, 10)
	for _, step := range []struct {
		call        call
		minute, day string
	}{
		{newCheckCall("a.com"), "49", "9"},
		{newToolCall("search_domains", `{"domains":["a.com"]}`), "48", "6"},
		{newToolCall("search_domains", `{}`), "47", "6"},
		{newCheckCall("timeout.com"), "46", "6"},
		{newCheckCall("panic.com"), "45", "6"},
		{newToolCall("nope", "{}"), "44", "6"},
		{call{}, "43", "6"},
		{newCheckCall("a.com").withHeaders("Mcp-Name", "other"), "42", "6"},
		{newCheckCall("a.com"), "41", "5"},
	} {
		f.sendCall(modernVersion, call{method: "tools/list", token: key})
		actual := f.sendCall(modernVersion, step.call.withToken(key)).header.Get("RateLimit")
		if !strings.Contains(actual, `"minute";r=`+step.minute+";") || !strings.Contains(actual, `"day";r=`+step.day+";") {
			t.Errorf("after {%s}, RateLimit = %s; expected %s and %s remaining", step.call.params, actual, step.minute, step.day)
		}
	}
}

func TestAbandonedCallIsCharged(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	key := f.createAccount("canceling", quota.Unlimited, 5)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-f.callStarted
		cancel()
	}()
	if res, err := http.DefaultClient.Do(f.newRequest(modernVersion, newCheckCall("wait.com").withToken(key)).WithContext(ctx)); err == nil {
		res.Body.Close()
		t.Fatal("the call returned before it was canceled")
	}
	if line := <-f.log; strings.Contains(line, "ERROR") {
		t.Errorf("cancellation was logged at level ERROR: %s", line)
	}
	if actual := f.sendCall(modernVersion, newCheckCall("a.com").withToken(key)); !strings.Contains(actual.header.Get("RateLimit"), `"day";r=3;`) {
		t.Errorf("after the next call, RateLimit = %s; expected 3 of 5 remaining", actual.header.Get("RateLimit"))
	}
}
