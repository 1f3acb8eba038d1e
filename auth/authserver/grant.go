package authserver

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	codeTTL = 2 * time.Minute

	// grantTTL restarts at each refresh.
	grantTTL = 30 * 24 * time.Hour

	// retryWindow is how long the reuse of a rotated refresh token counts as a retry, not a replay.
	// Claude's refresh requests time out after 30 seconds.
	retryWindow  = time.Minute
	maxRotations = 8

	maxAlternateCodes = 4
)

var (
	errReplay         = errors.New("the code or refresh token was already used")
	errCodeSuperseded = errors.New("another code of the grant was redeemed")
)

// A grant is the state of one consent, from its authorization code to its latest refresh token. It
// is one row, so each update is atomic, and deleting the row revokes every token.
type grant struct {
	ClientID string   `json:"client"`
	Account  string   `json:"account"`
	KeyID    string   `json:"key_id,omitzero"`
	Scopes   []string `json:"scopes"`

	// These are shown on the account page.
	ClientName string    `json:"client_name,omitzero"`
	Created    time.Time `json:"created,omitzero"`

	CodeHash      secretHash `json:"code_hash"`
	RedirectURI   string     `json:"redirect_uri"`
	CodeChallenge string     `json:"challenge"`

	// AlternateCodeHashes come from repeated submissions of the consent form. Redeeming any code
	// invalidates the others.
	AlternateCodeHashes []secretHash `json:"alternate_code_hashes,omitempty"`

	// These are set once the code is redeemed.
	FamilyHash  secretHash `json:"family_hash,omitzero"`
	RefreshHash secretHash `json:"refresh_hash,omitzero"`
	Rotations   []rotation `json:"rotations,omitempty"` // oldest first
}

// A rotation lets the holder of the previous secret derive its successor.
type rotation struct {
	PreviousHash secretHash `json:"spent_hash"`
	Salt         string     `json:"salt"`
	RotatedAt    time.Time  `json:"at"`
}

// A refreshToken's family is constant within a grant. It proves that a stale token was issued for
// the grant, so old tokens need not be stored, and the grant ID alone cannot revoke the grant.
type refreshToken struct{ grantID, family, secret string }

func parseRefreshToken(s string) refreshToken {
	id, rest, _ := strings.Cut(s, ".")
	family, secret, _ := strings.Cut(rest, ".")
	return refreshToken{id, family, secret}
}

func (t refreshToken) encode() string { return t.grantID + "." + t.family + "." + t.secret }

func (g *grant) isRedeemed() bool { return g.FamilyHash != nil }

func (g *grant) matchesCode(secret string) bool {
	return g.CodeHash.matches(secret) || slices.ContainsFunc(g.AlternateCodeHashes, func(h secretHash) bool { return h.matches(secret) })
}

func (g *grant) addCode(secret string) {
	g.AlternateCodeHashes = append(g.AlternateCodeHashes[max(0, len(g.AlternateCodeHashes)-maxAlternateCodes+1):], hashSecret(secret))
}

// redeemCode returns the first refresh token of the grant with id, errReplay or errCodeSuperseded.
func (g *grant) redeemCode(id, secret string) (refreshToken, error) {
	switch {
	case !g.matchesCode(secret):
		return refreshToken{}, errCodeSuperseded
	case g.isRedeemed():
		return refreshToken{}, errReplay
	}
	t := refreshToken{id, rand.Text(), rand.Text()}
	g.CodeHash, g.AlternateCodeHashes = hashSecret(secret), nil
	g.FamilyHash, g.RefreshHash = hashSecret(t.family), hashSecret(t.secret)
	return t, nil
}

// rotateRefreshToken returns the successor of t, or errReplay. A retry receives the
// newest token, so the client holds a valid one whichever response it keeps.
func (g *grant) rotateRefreshToken(t refreshToken, now time.Time) (refreshToken, error) {
	g.Rotations = slices.DeleteFunc(g.Rotations, func(r rotation) bool { return now.Sub(r.RotatedAt) > retryWindow })
	if g.RefreshHash.matches(t.secret) {
		r := rotation{PreviousHash: g.RefreshHash, Salt: rand.Text(), RotatedAt: now}
		g.Rotations = append(g.Rotations[max(0, len(g.Rotations)-maxRotations+1):], r)
		t.secret = deriveSecret(r.Salt, t.secret)
		g.RefreshHash = hashSecret(t.secret)
		return t, nil
	}
	for _, r := range g.Rotations {
		if r.PreviousHash.matches(t.secret) {
			t.secret = deriveSecret(r.Salt, t.secret)
		}
	}
	if !g.RefreshHash.matches(t.secret) {
		return refreshToken{}, errReplay
	}
	return t, nil
}
