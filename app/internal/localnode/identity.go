package localnode

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
	"github.com/mobilestorm/mobilestorm/node/trust"
)

// LoadIdentity returns the key in a file, which it makes the first time.
func LoadIdentity(path string) (trust.Identity, error) {
	key, err := secretfile.Load(path, func() ([]byte, error) {
		identity, err := trust.NewIdentity()
		if err != nil {
			return nil, err
		}
		return identity.Marshal(), nil
	})
	if err != nil {
		return trust.Identity{}, err
	}
	identity, err := trust.ParseIdentity(key)
	if err != nil {
		return trust.Identity{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return identity, nil
}

// ClaimIdentity returns the key that a node of this name had before in this cluster, so that it comes back
// as itself. Nodes that run at once under one name each get their own, until they unlock it.
func ClaimIdentity(dir string, invitation trust.Invitation, name string) (trust.Identity, *flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return trust.Identity{}, nil, err
	}
	owner := sha256.Sum256([]byte(invitation.Fingerprint + "/" + invitation.Cluster + "/" + name))
	for twin := 1; ; twin++ {
		stem := filepath.Join(dir, fmt.Sprintf("%x-%d", owner[:8], twin))
		lock := flock.New(stem + ".lock")
		if locked, err := lock.TryLock(); err != nil {
			return trust.Identity{}, nil, err
		} else if locked {
			identity, err := LoadIdentity(stem + ".key")
			return identity, lock, err
		}
	}
}
