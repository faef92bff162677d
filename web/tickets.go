package web

import (
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// tickets is a set of secrets that expire. It holds their hashes, so a lookup's time reveals nothing.
type tickets struct {
	mu     sync.Mutex
	expiry map[[sha256.Size]byte]time.Time
}

func (t *tickets) add(secret string, expires time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.expiry == nil {
		t.expiry = map[[sha256.Size]byte]time.Time{}
	}
	maps.DeleteFunc(t.expiry, func(_ [sha256.Size]byte, at time.Time) bool { return time.Now().After(at) })
	t.expiry[sha256.Sum256([]byte(secret))] = expires
}

func (t *tickets) has(secret string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Now().Before(t.expiry[sha256.Sum256([]byte(secret))])
}

// take removes a secret, and reports whether it was there and in date.
func (t *tickets) take(secret string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	hash := sha256.Sum256([]byte(secret))
	defer delete(t.expiry, hash)
	return time.Now().Before(t.expiry[hash])
}
