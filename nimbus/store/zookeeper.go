package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/mobilestorm/mobilestorm/internal/wait"
)

// retryPause comes between a failure and the next session.
const retryPause = time.Second

// zooKeeper is the store that appliances share. One goroutine, run, follows the server's tree and keeps the holds.
// Writes go straight to the server, and then wait for that goroutine to catch up.
type zooKeeper struct {
	vault   *vault
	acl     []zk.ACL
	servers *rotation
	// wake tells run that there is something to look at.
	wake signal
	// opened takes the outcome of the first attempt that reaches a server.
	opened  chan error
	opening sync.Once
	stop    context.CancelFunc
	done    chan struct{}

	// sessions has the id of every session so far. It and reported belong to run.
	sessions map[int64]bool
	reported string

	mu       sync.Mutex
	latest   *Snapshot
	outdated chan struct{}
	// online is the connection that latest came from, or nil if it is lost.
	online *connection
	// nextPass closes when a pass that has not yet begun has published its snapshot.
	nextPass chan struct{}
	holds    map[string]*hold
}

// OpenZooKeeper opens the store under /mobilestorm on the given servers, or makes it. It waits for the first full
// snapshot until ctx ends. From then on the store recovers from any outage by itself.
func OpenZooKeeper(ctx context.Context, servers []string, secret []byte) (Store, error) {
	vault, err := newVault(secret)
	if err != nil {
		return nil, err
	}
	rotation, err := newRotation(servers)
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	z := &zooKeeper{
		vault: vault, acl: zk.DigestACL(zk.PermAll, digestUser, vault.password), servers: rotation,
		wake: make(signal, 1), opened: make(chan error, 1), stop: stop, done: make(chan struct{}),
		sessions: map[int64]bool{}, holds: map[string]*hold{},
		latest: &Snapshot{}, outdated: make(chan struct{}), nextPass: make(chan struct{}),
	}
	go z.run(running)
	select {
	case err = <-z.opened:
	case <-ctx.Done():
		err = fmt.Errorf("%w (%w); check the address and that ZooKeeper is running", ErrUnavailable, ctx.Err())
	}
	if err != nil {
		return nil, fmt.Errorf("open %s in ZooKeeper at %s: %w", zkRoot, strings.Join(servers, ","), errors.Join(err, z.Close()))
	}
	return z, nil
}

func (z *zooKeeper) Snapshot() (*Snapshot, <-chan struct{}) {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.latest, z.outdated
}

// Close ends the session, which takes the held entries with it.
func (z *zooKeeper) Close() error {
	z.stop()
	<-z.done
	return nil
}

func (z *zooKeeper) run(ctx context.Context) {
	defer close(z.done)
	for {
		if err := z.useSession(ctx); err != nil {
			z.report(err)
			wait.For(ctx, retryPause)
		}
		if ctx.Err() != nil {
			return
		}
	}
}

// useSession lasts as long as one session does. It returns an error if the fault was not the connection's.
func (z *zooKeeper) useSession(ctx context.Context) error {
	session, err := openSession(ctx, z.servers, z.wake)
	if err != nil {
		return err
	}
	defer session.close()
	for {
		connection, ok := session.nextConnection()
		if !ok {
			return nil
		}
		err := z.follow(connection)
		if z.goOffline() && ctx.Err() == nil {
			slog.Warn("lost ZooKeeper; nothing can be changed until it is back")
		}
		// A request can fail a moment before its connection is known to be lost.
		if !isRefusal(err) {
			wait.For(connection.ctx, retryPause)
		}
		if connection.ctx.Err() == nil {
			return err
		}
	}
}

// follow builds a fresh mirror, then publishes its changes until something fails.
// The last snapshot stays in place until the new mirror is whole and has this client's holds.
func (z *zooKeeper) follow(c *connection) error {
	if err := c.signIn(z.vault.password); err != nil {
		return err
	}
	z.sessions[c.id] = true
	if err := c.await(func() error { return z.checkRoot(c) }); err != nil {
		return err
	}
	mirror := newMirror(c, z.vault)
	if err := mirror.catchUp(); err != nil {
		return err
	}
	for {
		if err := z.keepHolds(c, mirror.tree); err != nil {
			return err
		}
		if z.isOnline() {
			select {
			case <-z.wake:
			case <-c.ctx.Done():
				return c.ctx.Err()
			}
		}
		published := z.beginPass()
		if err := mirror.catchUp(); err != nil {
			return err
		}
		z.publish(c, mirror.tree)
		close(published)
	}
}

// checkRoot makes the root if there is none, and writes nothing otherwise.
func (z *zooKeeper) checkRoot(c *connection) error {
	header, err := z.vault.newHeader()
	if err != nil {
		return err
	}
	for {
		found, _, err := c.Get(zkRoot)
		switch {
		case err == nil:
			return z.vault.checkHeader(found)
		case errors.Is(err, zk.ErrNoAuth):
			return ErrWrongSecret
		case !errors.Is(err, zk.ErrNoNode):
			return err
		}
		if _, err := c.Create(zkRoot, header, zk.FlagPersistent, z.acl); !errors.Is(err, zk.ErrNodeExists) {
			return err
		}
	}
}

func (z *zooKeeper) isOnline() bool {
	snapshot, _ := z.Snapshot()
	return snapshot.Online
}

func (z *zooKeeper) beginPass() (published chan struct{}) {
	z.mu.Lock()
	defer z.mu.Unlock()
	published, z.nextPass = z.nextPass, make(chan struct{})
	return published
}

func (z *zooKeeper) publish(c *connection, tree *tree) {
	snapshot, _ := tree.snapshot()
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.online != c {
		if z.latest.entries != nil {
			slog.Info("ZooKeeper is back")
		}
		z.online, z.reported = c, ""
		z.finishOpening(nil)
	}
	z.replace(snapshot)
}

// goOffline reports whether the store was online.
func (z *zooKeeper) goOffline() bool {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.online == nil {
		return false
	}
	z.online = nil
	z.replace(&Snapshot{entries: z.latest.entries, children: z.latest.children})
	return true
}

func (z *zooKeeper) replace(snapshot *Snapshot) {
	if snapshot != z.latest {
		close(z.outdated)
		z.latest, z.outdated = snapshot, make(chan struct{})
	}
}

// report hands a refusal to OpenZooKeeper if that still waits. Anything else is logged, once.
func (z *zooKeeper) report(err error) {
	if isRefusal(err) && z.finishOpening(err) {
		return
	}
	if z.reported != err.Error() {
		z.reported = err.Error()
		slog.Error("cannot use ZooKeeper; trying again", "error", err)
	}
}

func (z *zooKeeper) finishOpening(err error) (first bool) {
	z.opening.Do(func() {
		z.opened <- err
		first = true
	})
	return first
}

// isRefusal is true for the errors that only an operator can put right.
func isRefusal(err error) bool {
	return errors.Is(err, ErrWrongSecret) || errors.Is(err, ErrNewerFormat) || errors.Is(err, errForeign) || errors.Is(err, zk.ErrNoAuth)
}

// signal wakes a goroutine, and remembers one call while that is busy.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
