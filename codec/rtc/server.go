// Package rtc takes video from browsers by WHIP, plays it to them by WHEP, and carries the links of browser nodes.
package rtc

import (
	"errors"
	"net"
	"sync"
)

// ErrBadOffer is wrapped, with the reason, by the error for an offer that cannot be answered.
var ErrBadOffer = errors.New("the WebRTC offer cannot be accepted")

var (
	errClosing = errors.New("the WebRTC server is closing")
	errHungUp  = errors.New("the other end hung up")
)

// Config says where a Server listens.
type Config struct {
	// Host is the address to listen on. Empty means all of them, as they come and go.
	Host string
	// Port is used for both UDP and TCP. Zero picks a free one.
	Port int
	// PublicIPs, if set, gives further addresses at which peers can reach that port.
	PublicIPs func() []net.IP
}

// Server holds the WebRTC sessions, which all share one port. It only answers, and contacts nobody.
type Server struct {
	network *network
	running sync.WaitGroup

	mutex    sync.Mutex
	sessions map[string]*session // nil once closed
}

// Listen starts a server. The error for a port in use wraps syscall.EADDRINUSE.
func Listen(config Config) (*Server, error) {
	network, err := listen(config)
	if err != nil {
		return nil, err
	}
	return &Server{network: network, sessions: map[string]*session{}}, nil
}

// Port is the number of the UDP and TCP port.
func (s *Server) Port() int { return s.network.address.Port }

// Hangup ends a session, and reports whether there was one with that id.
func (s *Server) Hangup(id string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	session, found := s.sessions[id]
	if found {
		delete(s.sessions, id)
		session.end(errHungUp)
	}
	return found
}

// Close ends every session, tells its peer, and waits until the port is free.
func (s *Server) Close() {
	s.mutex.Lock()
	for _, session := range s.sessions {
		session.end(errClosing)
	}
	s.sessions = nil
	s.mutex.Unlock()
	s.running.Wait()
	s.network.close()
}

// start runs a session's work, and closes the session when it ends.
func (s *Server) start(session *session, work func()) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.sessions == nil {
		return errClosing
	}
	s.sessions[session.id] = session
	s.running.Go(work)
	s.running.Go(func() {
		<-session.ctx.Done()
		s.Hangup(session.id)
		session.close()
	})
	return nil
}
