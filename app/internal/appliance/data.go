package appliance

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/nimbus/store"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// The files of the data folder that this package keeps.
const (
	lockFile         = "serve.lock"
	identityFile     = "appliance.key"
	tokenFile        = "operator.token"
	storeKeyFile     = "store.key"
	zooKeeperKeyFile = "zookeeper.key"
	certificateFile  = "https.pem"
	demoFile         = "demo.mp4"
)

const (
	// keyRounds is OWASP's figure for PBKDF2 with SHA-256. It is paid on the first start only.
	keyRounds        = 600_000
	zooKeeperTimeout = 15 * time.Second
)

func (a *Appliance) path(file string) string { return filepath.Join(a.options.DataDir, file) }

func (a *Appliance) openData() (err error) {
	if err := os.MkdirAll(a.options.DataDir, 0o700); err != nil {
		return fmt.Errorf("making the data folder: %w", err)
	}
	lock := flock.New(a.path(lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("locking the data folder: %w", err)
	} else if !locked {
		return fmt.Errorf("another appliance is running from %s; stop it, or choose another folder with --data", a.options.DataDir)
	}
	a.onClose(func() { _ = lock.Close() }) // Exiting unlocks it too.

	if a.identity, err = localnode.LoadIdentity(a.path(identityFile)); err != nil {
		return err
	}
	// Its own executors have the bare id, as a node.
	a.id = "home-" + a.identity.ID()
	if a.token = a.options.Token; a.token != "" {
		return nil
	}
	token, err := secretfile.Load(a.path(tokenFile), func() ([]byte, error) { return []byte(trust.NewToken() + "\n"), nil })
	if a.token = strings.TrimSpace(string(token)); err == nil && a.token == "" {
		return fmt.Errorf("%s is empty; delete it to get a new token", a.path(tokenFile))
	}
	return err
}

func (a *Appliance) openStore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, zooKeeperTimeout)
	defer cancel()
	open := a.openEmbedded
	if len(a.options.ZooKeeper) > 0 {
		open = func() (store.Store, error) { return a.openZooKeeper(ctx) }
	}
	opened, err := open()
	if err != nil {
		return err
	}
	a.onClose(func() {
		a.errands.Wait()
		if err := opened.Close(); err != nil {
			slog.Warn("closing the store failed", "error", err)
		}
	})
	if a.directory, err = nimbus.Open(ctx, opened, a.id); err != nil {
		return err
	}

	candidate, err := trust.NewAuthority()
	if err != nil {
		return err
	}
	authority, err := a.directory.Authority(ctx, candidate.Marshal())
	if err != nil {
		return err
	}
	if a.authority, err = trust.ParseAuthority(authority); err != nil {
		return err
	}
	return a.directory.CreateCluster(ctx, api.DefaultCluster, "Default")
}

func (a *Appliance) openEmbedded() (store.Store, error) {
	key, err := secretfile.Load(a.path(storeKeyFile), func() ([]byte, error) {
		key := make([]byte, store.SecretSize)
		_, err := rand.Read(key)
		return key, err
	})
	if err != nil {
		return nil, err
	}
	opened, err := store.OpenEmbedded(a.options.DataDir, key)
	if errors.Is(err, store.ErrWrongSecret) {
		return nil, fmt.Errorf("%s is not the key that this data folder was written with; restore it from a copy", a.path(storeKeyFile))
	}
	return opened, err
}

// openZooKeeper derives its key from the operator's token, which is all that appliances need to share.
// The key is saved once it has worked, so that the token can change later.
func (a *Appliance) openZooKeeper(ctx context.Context) (store.Store, error) {
	key, err := os.ReadFile(a.path(zooKeeperKeyFile))
	if errors.Is(err, fs.ErrNotExist) {
		key, err = pbkdf2.Key(sha256.New, a.token, []byte("mobilestorm zookeeper"), keyRounds, store.SecretSize)
	}
	if err != nil {
		return nil, err
	}
	opened, err := store.OpenZooKeeper(ctx, a.options.ZooKeeper, key)
	if errors.Is(err, store.ErrWrongSecret) {
		return nil, fmt.Errorf("this ZooKeeper was set up with another key; start with the first appliance's token in "+
			"MOBILESTORM_TOKEN, or copy its %s into %s", zooKeeperKeyFile, a.options.DataDir)
	} else if err != nil {
		return nil, err
	}
	if err := secretfile.Save(a.path(zooKeeperKeyFile), key); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}
