package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

const (
	firstRedial = 100 * time.Millisecond
	lastRedial  = 2 * time.Second
)

var errHung = errors.New("it hung")

// learnSite takes one appliance's word for which the site has, and dials those that are new.
func (s *supervisor) learnSite(ctx context.Context, teller string, others []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.site = append([]string{teller, s.Address}, others...)
	for _, address := range s.site {
		if !s.dialing[address] {
			s.dialing[address] = true
			s.running.Go(func() { s.keepLink(ctx, address) })
		}
	}
}

func (s *supervisor) stillWanted(address string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dialing[address] = slices.Contains(s.site, address)
	return s.dialing[address]
}

func (s *supervisor) keepLink(ctx context.Context, address string) {
	delay, reported := firstRedial, ""
	for {
		welcomed, err := s.runLink(ctx, address)
		if refusal, ok := errors.AsType[*Refusal](err); ok && !refusal.Temporary {
			s.stop(refusal)
		}
		if ctx.Err() != nil {
			return
		}
		if welcomed {
			delay, reported = firstRedial, ""
		}
		if err.Error() != reported {
			reported = err.Error()
			s.Log.Warn("no link to the appliance; trying again", "address", address, "cause", err)
		}
		if !wait.For(ctx, delay) || !s.stillWanted(address) {
			return
		}
		delay = min(2*delay, lastRedial)
	}
}

func (s *supervisor) runLink(ctx context.Context, address string) (welcomed bool, err error) {
	stream, err := s.Dial(ctx, address)
	if err != nil {
		return false, err
	}
	conn := link.New(stream, link.MaxMessage)
	defer conn.Close()
	conn.KeepAlive(pipeline.LostAfter)
	conn.Channel(ControlChannel).SendJSON(s.Hello)
	defer context.AfterFunc(ctx, func() {
		conn.Channel(ControlChannel).SendJSON(Control{Leave: true})
		if s.Hello.Kind == Browser {
			conn.Close() // Its owner has pressed Stop, or is closing the page.
		} else {
			time.AfterFunc(LeavingTime, func() { conn.Fail(link.ErrClosed) })
		}
	})()

	var channel uint32
	defer func() { s.disconnect(address, channel) }()
	err = Listen(conn,
		func(control Control) error {
			switch {
			case control.Refusal != nil:
				return control.Refusal
			case control.Site != nil:
				if channel == 0 {
					channel = s.connect(conn)
					s.Log.Info("joined", "address", address, "cluster", s.Hello.Cluster, "executors", s.Hello.Executors)
				}
				s.learnSite(ctx, address, control.Site.Others)
			case control.Duty != nil:
				s.noteDuty(address, *control.Duty)
			case control.RestartWorker:
				s.withWorker(func(worker *link.Conn) { worker.Fail(errHung) })
			}
			return nil
		},
		func(from uint32, message []byte) error {
			if from == StorageChannel {
				return s.serveStorage(ctx, conn, message)
			}
			// If this fails the worker is gone, which its own reader reports.
			s.withWorker(func(worker *link.Conn) { _ = worker.Channel(channel).Send(nil, message) })
			return nil
		})
	return channel != 0, err
}

func (s *supervisor) serveStorage(ctx context.Context, conn *link.Conn, request []byte) error {
	if s.ServeStorage == nil || len(request) < StorageHead {
		return errors.New("it sent a request for storage that this node cannot answer")
	}
	s.running.Go(func() {
		// If this fails the link has closed, which its reader reports.
		_ = conn.Channel(StorageChannel).Send(request[:StorageHead], s.ServeStorage(ctx, request[StorageHead:]))
	})
	return nil
}

func (s *supervisor) withWorker(use func(*link.Conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.worker != nil {
		use(s.worker)
	}
}

func (s *supervisor) connect(conn *link.Conn) (channel uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastChannel++
	s.appliances[s.lastChannel] = conn
	control := conn.Channel(ControlChannel)
	control.SendJSON(Control{Health: &s.health})
	if s.resting != "" {
		control.SendJSON(Control{Resting: s.resting})
	} else if s.worker != nil {
		control.SendJSON(Control{WorkerUp: true})
	}
	s.observe()
	return s.lastChannel
}

func (s *supervisor) noteDuty(address string, duty Duty) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.duties[address], s.frames[address] = duty, duty.Frames
	s.observe()
}

func (s *supervisor) disconnect(address string, channel uint32) {
	s.mu.Lock()
	delete(s.appliances, channel)
	delete(s.duties, address)
	s.observe()
	s.mu.Unlock()
	s.withWorker(func(worker *link.Conn) { worker.Channel(ControlChannel).SendJSON(workerControl{Closed: channel}) })
}
