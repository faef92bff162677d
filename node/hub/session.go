package hub

import (
	"context"
	"errors"
	"io"
	"syscall"

	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

var errLeft = errors.New("it left")

// session is one link of one node. hub.mu guards what changes.
type session struct {
	hub  *Hub
	conn *link.Conn
	info Node
	duty node.Duty
	// peer is nil while the node has no worker.
	peer    *pipeline.Peer
	leaving bool
	// endTrial is nil unless the worker is on trial.
	endTrial context.CancelFunc
	// asked has the requests to its storage that await their answers, by number.
	asked     map[uint64]chan []byte
	lastAsked uint64
	ended     chan struct{}
}

func (s *session) tell(control node.Control) { s.conn.Channel(node.ControlChannel).SendJSON(control) }

func (s *session) current() bool { return s.hub.sessions[s.info.ID] == s }

func (s *session) run() {
	err := node.Listen(s.conn, s.control, func(channel uint32, message []byte) error {
		if channel == node.StorageChannel {
			return s.answered(message)
		}
		s.hub.mu.Lock()
		peer, current := s.peer, s.current()
		s.hub.mu.Unlock()
		if !current {
			return link.ErrClosed
		}
		if peer == nil {
			return nil
		}
		return peer.Receive(message)
	})
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		err = errors.New("its connection closed")
	}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.end(err)
}

func (s *session) control(control node.Control) error {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	switch {
	case !s.current():
		return errLeft
	case control.Leave:
		return s.leave()
	case control.Health != nil:
		s.info.Health = *control.Health
	case control.Resting != "":
		s.info.Resting = control.Resting
		s.detach(pipeline.ErrWorkerLost)
		s.report(false, Change{Kind: Rested})
	case control.WorkerUp:
		s.info.Resting, s.info.Starting, s.info.Working = "", true, false
		s.detach(pipeline.ErrWorkerLost)
		s.peer = s.hub.home.AttachUntried(s.info.ID, s.conn.Channel(node.PipelineChannel), s.healthChanged)
		s.startTrial()
	case control.WorkerDown != "":
		s.detach(pipeline.ErrWorkerCrashed)
		s.report(false, Change{Crashed, errors.New(control.WorkerDown)})
	}
	return nil
}

// leave lets the worker finish what it has. The node waits for the link to close.
func (s *session) leave() error {
	if s.peer == nil || s.leaving {
		return errLeft
	}
	s.leaving = true
	go func(peer *pipeline.Peer) {
		ctx, cancel := context.WithTimeout(context.Background(), node.LeavingTime)
		defer cancel()
		peer.Drain(ctx)
		s.conn.Fail(errLeft)
	}(s.peer)
	return nil
}

func (s *session) startTrial() {
	ctx, end := context.WithCancel(context.Background())
	s.endTrial = end
	go func(info Node) {
		defer end()
		speed, err := s.hub.host.Try(ctx, info)
		s.hub.mu.Lock()
		defer s.hub.mu.Unlock()
		switch {
		case ctx.Err() != nil:
		case err != nil:
			s.report(false, Change{Unfit, err})
			s.dismiss(refusalFor(err))
		default:
			s.endTrial, s.info.Starting = nil, false
			s.peer.Pass(speed)
			s.report(true, Change{Kind: Ready})
		}
	}(s.info)
}

func (s *session) dismiss(refusal *node.Refusal) {
	s.end(errLeft)
	s.tell(node.Control{Refusal: refusal})
}

func (s *session) healthChanged() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.peer == nil {
		return
	}
	switch health := s.peer.Health(); {
	case health.Lost:
		// If the supervisor is as dead as its worker, the link's own patience runs out about now.
		s.tell(node.Control{RestartWorker: true})
	case s.endTrial != nil:
	case health.Suspect && s.info.Working:
		s.report(false, Change{Kind: Suspect})
	case !health.Suspect && !s.info.Working:
		s.report(true, Change{Kind: Recovered})
	}
}

func (s *session) report(working bool, change Change) {
	s.info.Working = working
	s.hub.host.Changed(s.info, change)
}

func (s *session) detach(cause error) {
	if s.endTrial != nil {
		s.endTrial()
	}
	if s.peer != nil {
		s.peer.Close(cause)
	}
	s.peer, s.endTrial = nil, nil
}

func (s *session) end(cause error) {
	if !s.current() {
		return
	}
	delete(s.hub.sessions, s.info.ID)
	close(s.ended)
	s.detach(pipeline.ErrWorkerLost)
	if s.leaving || errors.Is(cause, errLeft) {
		s.report(false, Change{Kind: Left})
	} else {
		s.report(false, Change{Lost, cause})
	}
}
