package video

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Recording is a file to analyse on a cluster, in the time that its cameras leave.
type Recording struct {
	Source Source
	// Units is the number that Source has.
	Units    int
	Settings facedetect.Settings
	// Deadline orders it among other recordings: the one with the least time to spare goes first.
	Deadline time.Time
	// Allows is as in [Policy].
	Allows func(worker, codec string) bool
	// Has reports whether an earlier run kept a GOP's results.
	Has func(gop uint64) bool
	// Keep is given each other GOP's results, once.
	Keep func(Mapped) error
}

// Mapped is what one node made of one GOP.
type Mapped struct {
	GOP     uint64
	Worker  string
	Results []facedetect.Result
}

// Progress is how far a [Map] has got.
type Progress struct {
	// Done counts units, those of earlier runs included.
	Done int
	// Busy is the time that this run's took.
	Busy time.Duration
	// Work and Takes are [pipeline.SpoutOutput.Forecast] for the rest.
	Work  float64
	Takes time.Duration
}

// Map is the map step of a batch job, while it runs.
type Map struct {
	*pipeline.Job
	spout *batchSpout
	ctx   context.Context
}

// StartMap starts on a recording. The topology is one from [Topology].
func StartMap(ctx context.Context, home *pipeline.Worker, topology pipeline.Topology, assignment pipeline.Assignment, recording Recording) (*Map, error) {
	ctx, stop := context.WithCancelCause(ctx)
	spout := &batchSpout{Recording: recording}
	spout.distributor = distributor{
		settings: recording.Settings, allows: recording.Allows, window: pipeline.BackgroundWindow,
		onReplay: func(uint64, error) {}, onGiveUp: stop,
	}
	job, err := home.Start(topology, assignment, homeRegistry(spout, &spout.distributor, newGatherer(recording.Keep, stop)), nil)
	if err != nil {
		stop(err)
		return nil, err
	}
	return &Map{job, spout, ctx}, nil
}

// Wait returns when every GOP has been kept, or says why not all will be. It leaves nothing running.
func (m *Map) Wait() error {
	select {
	case <-m.Done():
	case <-m.ctx.Done():
	}
	m.Stop()
	failure := context.Cause(m.ctx)
	m.spout.onGiveUp(nil)
	if errors.Is(m.spout.ended, io.EOF) {
		return failure
	}
	return cmp.Or(failure, m.spout.ended)
}

// Progress may be called at any time.
func (m *Map) Progress() Progress {
	m.spout.mu.Lock()
	defer m.spout.mu.Unlock()
	return m.spout.progress
}

// batchSpout is the GOPDistributor for a recording. It reads one GOP ahead of the executors.
type batchSpout struct {
	distributor
	Recording
	read  int
	ended error

	mu       sync.Mutex
	progress Progress
}

func (s *batchSpout) Next() error {
	s.readAhead()
	options := pipeline.GroupOptions{Class: pipeline.Background}
	options.Work.Deadline = time.Until(s.Deadline) - s.forecast()
	waiting := false
	for _, g := range s.gops {
		options.Work.Tuples = g.length()
		g.noteProgress()
		// A short GOP waits until it is whole, so that its length is known.
		if g.closed || g.length() >= readAhead {
			waiting = waiting || s.ensureAttempt(g, options) != nil
		}
		if s.ended != nil && !waiting && g.hedgeable() {
			s.hedge(g, options)
		}
		s.send(g)
	}
	if s.ended != nil && len(s.gops) == 0 {
		return io.EOF
	}
	return nil
}

// readAhead is the most units that are read at a time, and that wait in one GOP.
const readAhead = 512

func (s *batchSpout) readAhead() {
	for range readAhead {
		if s.ended != nil || s.sated() {
			return
		}
		unit, err := s.Source.Read()
		if s.ended = err; err != nil {
			s.cut()
			return
		}
		s.read++
		g := s.add(unit, time.Time{})
		if unit.Key && s.Has(g.number) {
			s.abandon(g)
		}
		if g == nil || g.abandoned {
			s.advance(1, 0)
		}
	}
	s.out.Wake()
}

// sated reports whether enough is waiting to be sent.
func (s *batchSpout) sated() bool {
	for _, g := range s.gops {
		unsent := g.length()
		for _, t := range g.tries {
			unsent = min(unsent, g.length()-t.sent)
		}
		if !g.abandoned && (g.closed && len(g.tries) == 0 || !g.closed && unsent >= readAhead) {
			return true
		}
	}
	return false
}

func (s *batchSpout) Ack(id any) {
	if t := id.(*try); t.underWay() {
		_, busy := t.group.Progress()
		s.advance(t.gop.length(), busy)
		s.settle(t.gop)
	}
}

func (s *batchSpout) advance(units int, busy time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.Done += units
	s.progress.Busy += busy
}

func (s *batchSpout) forecast() time.Duration {
	work, takes := s.out.Forecast(max(s.Units-s.progress.Done, 0), max(s.read/max(int(s.next), 1), 1))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.Work, s.progress.Takes = work, takes
	return takes
}
