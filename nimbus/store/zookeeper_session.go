package store

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"
	"golang.org/x/sync/errgroup"

	"github.com/mobilestorm/mobilestorm/internal/wait"
)

const (
	// sessionTimeout is the least that a server with default settings grants. A dead client's entries go after it,
	// and the library gives up on a silent server after two thirds of it.
	sessionTimeout = 4 * time.Second
	dialTimeout    = 3 * time.Second
	// resumePause lets the library restore a session's watches, which it does not guard against other requests.
	resumePause = 250 * time.Millisecond
	// maxInFlight stays under the 1,000 open requests at which a server starts to throttle.
	maxInFlight = 768
	digestUser  = "mobilestorm"
)

// session is one ZooKeeper session, which the library carries from one connection to the next.
// It ends when it expires, and also when a server takes connections for a whole timeout without serving it:
// a server that has lost its data does that, and the library would try for ever.
type session struct {
	*zk.Conn
	ctx    context.Context
	end    context.CancelFunc
	events <-chan zk.Event
	wake   signal
	// connected is raised when current changes.
	connected signal
	signedIn  bool

	mu       sync.Mutex
	socket   net.Conn
	current  *connection
	watchdog *time.Timer
	stale    map[string]aspect
}

// connection is one unbroken stretch of a session. Its context ends with it.
type connection struct {
	*session
	ctx  context.Context
	lose context.CancelFunc
	id   int64
}

func openSession(ctx context.Context, servers *rotation, wake signal) (*session, error) {
	s := &session{wake: wake, connected: make(signal, 1), stale: map[string]aspect{}}
	s.ctx, s.end = context.WithCancel(ctx)
	var err error
	// Events come by callback, because the library drops those that do not fit in its channel.
	s.Conn, s.events, err = zk.Connect(servers.addresses, sessionTimeout, zk.WithHostProvider(servers), zk.WithDialer(s.dial),
		zk.WithEventCallback(s.handle), zk.WithLogger(debugLogger{}), zk.WithLogInfo(false))
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

func (s *session) dial(network, address string, _ time.Duration) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	socket, err := dialer.DialContext(s.ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.socket = socket
	if s.watchdog == nil {
		s.watchdog = time.AfterFunc(sessionTimeout, s.end)
	}
	return socket, nil
}

// handle runs on the library's goroutines, and so never waits.
func (s *session) handle(event zk.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case event.Type != zk.EventSession:
		if path, ok := fromZNode(event.Path); ok && outdates[event.Type] != 0 {
			s.stale[path] |= outdates[event.Type]
			s.wake.raise()
		}
	case event.State == zk.StateHasSession:
		s.current = &connection{session: s}
		s.current.ctx, s.current.lose = context.WithCancel(s.ctx)
		s.connected.raise()
	case event.State == zk.StateDisconnected && s.current != nil:
		s.current.lose()
	case event.State == zk.StateExpired:
		s.end()
	}
}

// nextConnection waits for a connection, and returns false once the session has ended.
func (s *session) nextConnection() (*connection, bool) {
	select {
	case <-s.ctx.Done():
		return nil, false
	case <-s.connected:
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.current, true
	}
}

// takeStale returns what the watches have reported since it was last called.
func (s *session) takeStale() map[string]aspect {
	s.mu.Lock()
	defer s.mu.Unlock()
	stale := s.stale
	s.stale = map[string]aspect{}
	return stale
}

// close tells the server, if there is one, and waits for the library's goroutines.
func (s *session) close() {
	s.end()
	s.Close()
	s.mu.Lock()
	s.stopWatchdog()
	if s.socket != nil {
		_ = s.socket.Close() // The library would wait half a minute for a frozen server's greeting.
	}
	s.mu.Unlock()
	// The library can deadlock when a write fails as it reconnects, so this wait has a limit.
	for limit := time.After(sessionTimeout); ; {
		select {
		case _, open := <-s.events:
			if !open {
				return
			}
		case <-limit:
			return
		}
	}
}

func (s *session) stopWatchdog() {
	if s.watchdog != nil {
		s.watchdog.Stop()
		s.watchdog = nil
	}
}

// signIn proves the secret, and brings the server level with its leader so that reads cannot go back in time.
func (c *connection) signIn(password string) error {
	if c.signedIn {
		wait.For(c.ctx, resumePause) // The library sends the password again by itself.
	} else if err := c.await(func() error { return c.AddAuth("digest", []byte(digestUser+":"+password)) }); err != nil {
		return err
	}
	c.signedIn = true
	err := c.await(func() error {
		_, err := c.Sync(zkRoot)
		return err
	})
	if err != nil {
		return err
	}
	c.id = c.SessionID()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopWatchdog()
	return nil
}

// await runs requests, which take no context, and stops waiting for them when the connection is lost.
func (c *connection) await(requests func() error) error {
	return c.awaitUntil(context.Background(), requests)
}

func (c *connection) awaitUntil(ctx context.Context, requests func() error) error {
	if c.ctx.Err() != nil {
		return ErrUnavailable
	}
	result := make(chan error, 1)
	go func() { result <- requests() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-c.ctx.Done():
		return ErrUnavailable
	}
}

// each runs request for 0 to count-1, many at a time, so that a slow link costs few round trips.
func (c *connection) each(count int, request func(i int) error) error {
	return c.await(func() error {
		group, ctx := errgroup.WithContext(c.ctx)
		group.SetLimit(maxInFlight)
		for i := 0; i < count && ctx.Err() == nil; i++ {
			group.Go(func() error { return request(i) })
		}
		if err := group.Wait(); err != nil || c.ctx.Err() == nil {
			return err
		}
		return ErrUnavailable
	})
}

type debugLogger struct{}

func (debugLogger) Printf(format string, args ...any) {
	slog.Debug("ZooKeeper client", "message", fmt.Sprintf(format, args...))
}
