package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
)

const idLength = 12

// generateSecret returns prefix, a public id, an underscore and 128 random bits.
func generateSecret(prefix string) string {
	return prefix + strings.ToLower(rand.Text()[:idLength]+"_"+rand.Text())
}

func parseSecretID(secret, prefix string) (id string, ok bool) {
	rest, hasPrefix := strings.CutPrefix(secret, prefix)
	id, _, _ = strings.Cut(rest, "_")
	return id, hasPrefix && len(id) == idLength
}

// A tokenHash replaces a token in stores and caches.
type tokenHash = [sha256.Size]byte

func hashToken(token string) tokenHash { return sha256.Sum256([]byte(token)) }

func matchesHash(secret string, storedHash []byte) bool {
	hash := hashToken(secret)
	return subtle.ConstantTimeCompare(hash[:], storedHash) == 1
}

// HashSecret returns the text that replaces a random secret in the store.
func HashSecret(secret string) string {
	hash := hashToken(secret)
	return hex.EncodeToString(hash[:])
}
