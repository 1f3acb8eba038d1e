package login

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"namebeta-mcp/auth"
)

const (
	attemptTTL = 15 * time.Minute

	// maxCookieBytes leaves room for the cookie's name and attributes in a browser's 4,096 bytes.
	maxCookieBytes = 3950

	attemptSeparator = "|"
)

// ErrContinuationTooLong means that the continuation given to [Provider.Start] does not fit in a cookie.
var ErrContinuationTooLong = errors.New("the continuation does not fit in a cookie")

// An attempt is a sign-in that awaits its callback, as "expiry.secret.continuation". Only the
// browser's cookie holds it, so anonymous requests cannot fill the store. The state is its hash,
// which binds the callback to that browser and to the continuation.
type attempt string

func newAttempt(continuation string) attempt {
	return attempt(strconv.FormatInt(time.Now().Add(attemptTTL).Unix(), 10) + "." + rand.Text() + "." + continuation)
}

func (a attempt) deriveState() string        { return auth.HashSecret("state:" + string(a)) }
func (a attempt) deriveNonce() string        { return auth.HashSecret("nonce:" + string(a)) }
func (a attempt) deriveCodeVerifier() string { return auth.HashSecret("verifier:" + string(a)) }

// parseFields returns an expiry in the past if a is malformed.
func (a attempt) parseFields() (expires time.Time, continuation string) {
	expiry, rest, _ := strings.Cut(string(a), ".")
	_, continuation, _ = strings.Cut(rest, ".")
	seconds, _ := strconv.ParseInt(expiry, 10, 64)
	return time.Unix(seconds, 0), continuation
}

// readAttempts returns the unexpired attempts of r's browser, newest first.
func (p *Provider) readAttempts(r *http.Request) (attempts []attempt) {
	for text := range strings.SplitSeq(p.attemptCookie.Get(r), attemptSeparator) {
		if expires, _ := attempt(text).parseFields(); time.Now().Before(expires) {
			attempts = append(attempts, attempt(text))
		}
	}
	return attempts
}

// saveAttempt retains the earlier attempts that fit, so that sign-ins in several tabs all complete.
func (p *Provider) saveAttempt(w http.ResponseWriter, r *http.Request, a attempt) error {
	value := string(a)
	if len(value) > maxCookieBytes {
		return ErrContinuationTooLong
	}
	for _, earlier := range p.readAttempts(r) {
		if extended := value + attemptSeparator + string(earlier); len(extended) <= maxCookieBytes {
			value = extended
		}
	}
	p.attemptCookie.Set(w, value)
	return nil
}

// findAttempt returns the attempt of r's browser that has this state, or false.
func (p *Provider) findAttempt(r *http.Request, state string) (attempt, bool) {
	for _, a := range p.readAttempts(r) {
		if subtle.ConstantTimeCompare([]byte(a.deriveState()), []byte(state)) == 1 {
			return a, true
		}
	}
	return "", false
}
