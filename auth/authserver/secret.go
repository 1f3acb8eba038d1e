package authserver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// A secretHash replaces a secret in the store. Every secret has at least 128 random bits, so a fast
// hash is sufficient.
type secretHash []byte

func hashSecret(secret string) secretHash {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func (h secretHash) matches(secret string) bool { return hmac.Equal(h, hashSecret(secret)) }

// deriveSecret returns a secret that cannot be computed without both salt and secret.
func deriveSecret(salt, secret string) string {
	mac := hmac.New(sha256.New, []byte(salt))
	mac.Write([]byte(secret))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// isGeneratedID reports whether id has the format of crypto/rand.Text. No other request input
// becomes a store key.
func isGeneratedID(id string) bool {
	return id != "" && len(id) <= 64 && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}
