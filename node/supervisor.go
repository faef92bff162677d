package node

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/node/link"
)

// Config is what a supervisor needs of the machine that it runs on.
type Config struct {
	// Hello needs no Protocol or Storage.
	Hello Hello
	// Address is the appliance that invited the node.
	Address string
	// Dial connects to an appliance and makes sure of who it is. A [*Refusal] stops the node.
	Dial func(ctx context.Context, address string) (io.ReadWriteCloser, error)
	// StartWorker starts something that calls [ServeWorker].
	StartWorker func() (Process, error)
	// WorkerFailed, if not nil, is told when a worker has crashed or hung, before the next is started.
	WorkerFailed func(error)
	ReadHealth   func() Health
	// Interruptions, if not nil, yields why the node must stop working for now, such as "its screen is locked",
	// and then "" when it may go on. The worker is stopped in between, and the links stay.
	Interruptions <-chan string
	// ServeStorage, if not nil, answers requests for the node's disk, several at once.
	ServeStorage func(ctx context.Context, request []byte) (answer []byte)
	// Observe, if not nil, is told whenever the node's status changes. It must not block.
	Observe func(Status)
	Log     *slog.Logger
}

// Status is what a node can show its owner.
type Status struct {
	// Links counts the appliances that have welcomed it.
	Links int `json:"links"`
	// Resting says why it has stopped its worker, if it has.
	Resting string `json:"resting,omitempty"`
	// Duty is summed over its appliances.
	Duty
}

// Process is a running worker.
type Process interface {
	// Close kills it.
	io.ReadWriteCloser
	// Wait says how it ended.
	Wait() error
}

const (
	// LeavingTime is the longest that a node works on after it has said goodbye.
	LeavingTime  = 3 * time.Second
	restartDelay = 50 * time.Millisecond
	// failedStartDelay keeps a worker that cannot start from spinning.
	failedStartDelay = 2 * time.Second
)

type supervisor struct {
	Config
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	mu sync.Mutex
	// worker is nil while none is ready.
	worker *link.Conn
	// resting says why none is wanted.
	resting string
	decoder string
	// duties holds the last word of each appliance that is linked, by address. frames outlasts the links.
	duties map[string]Duty
	frames map[string]uint64
	// appliances holds the links that have been welcomed, by their channel on the worker's link.
	appliances  map[uint32]*link.Conn
	lastChannel uint32
	health      Health
	// dialing holds the addresses that have a goroutine, and site those that should keep theirs.
	dialing map[string]bool
	site    []string
}

// Supervise is a node's life. It ends when ctx does, having said goodbye and finished the work in hand, or
// with a lasting [*Refusal].
// Anything else that goes wrong is tried again.
func Supervise(ctx context.Context, config Config) error {
	config.Hello.Protocol, config.Hello.Storage = ProtocolVersion, config.ServeStorage != nil
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &supervisor{
		Config: config, stop: stop, appliances: map[uint32]*link.Conn{}, dialing: map[string]bool{},
		duties: map[string]Duty{}, frames: map[string]uint64{},
	}
	s.learnSite(ctx, config.Address, nil)
	stopWorker := s.workWhenAble(ctx)
	s.running.Wait()
	if stopWorker != nil {
		stopWorker()
	}
	if refusal, ok := errors.AsType[*Refusal](context.Cause(ctx)); ok {
		return refusal
	}
	return nil
}

func (s *supervisor) tellAll(control Control) {
	for _, conn := range s.appliances {
		conn.Channel(ControlChannel).SendJSON(control)
	}
}

func (s *supervisor) observe() {
	if s.Observe == nil {
		return
	}
	status := Status{Links: len(s.appliances), Resting: s.resting}
	for _, frames := range s.frames {
		status.Frames += frames
	}
	for _, address := range slices.Sorted(maps.Keys(s.duties)) {
		duty := s.duties[address]
		if status.Share == 0 {
			status.Idle = duty.Idle
		}
		status.Share = max(status.Share, duty.Share)
	}
	s.Observe(status)
}

func (s *supervisor) keepWorker(ctx context.Context) {
	for {
		wasReady, err := s.runWorker(ctx)
		if ctx.Err() != nil {
			return
		}
		s.Log.Error("the worker stopped; starting another", "cause", err)
		if s.WorkerFailed != nil {
			s.WorkerFailed(err)
		}
		s.mu.Lock()
		s.tellAll(Control{WorkerDown: err.Error()})
		s.mu.Unlock()
		delay := restartDelay
		if !wasReady {
			delay = failedStartDelay
		}
		wait.For(ctx, delay)
	}
}

func (s *supervisor) runWorker(ctx context.Context) (wasReady bool, err error) {
	process, err := s.StartWorker()
	if err != nil {
		return false, err
	}
	conn := link.New(process, link.MaxMessage)
	defer context.AfterFunc(ctx, func() { conn.Fail(link.ErrClosed) })()
	err = Listen(conn,
		func(control workerControl) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.decoder = control.Decoder
			if control.Ready && s.resting == "" {
				s.worker, wasReady = conn, true
				s.tellAll(Control{WorkerUp: true})
			}
			return nil
		},
		func(channel uint32, message []byte) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if appliance := s.appliances[channel]; appliance != nil {
				_ = appliance.Channel(PipelineChannel).Send(nil, message) // Its reader sees the failure.
			}
			return nil
		})
	s.mu.Lock()
	s.worker = nil
	s.mu.Unlock()
	conn.Close()
	if exit := process.Wait(); exit != nil && !errors.Is(err, errHung) {
		err = exit
	}
	return wasReady, err
}
