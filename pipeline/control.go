package pipeline

import (
	"context"
	"fmt"
	"io"
	"time"
)

// The streams by which the home speaks to every task of a bolt.
const (
	tickStream   = "tick"
	finishStream = "finish"
	fromRuntime  = -1
)

// TickBolt is a bolt that acts on time. See [Component.Tick].
type TickBolt interface {
	Tick(now time.Time, out *Output) error
}

// Finisher is a bolt with something to emit at the end of a [Topology.Finite] run, such as a total.
// Finish is called once on each task, when all that comes before it has finished.
type Finisher interface {
	Finish(out *Output) error
}

func (e *edge) isControl() bool { return e.from == fromRuntime }

func control(bolt Bolt, d delivery, out *Output) error {
	if finisher, ok := bolt.(Finisher); ok && d.edge.Stream == finishStream {
		return finisher.Finish(out)
	}
	if ticked, ok := bolt.(TickBolt); ok && d.edge.Stream == tickStream {
		now, err := Decode[time.Time](Tuple{Payload: d.payload})
		if err != nil {
			return err
		}
		return ticked.Tick(*now, out)
	}
	return nil
}

// tick sends the home's time to the tasks at the end of an edge.
func (j *Job) tick(ctx context.Context, e *edge) {
	ticker := time.NewTicker(j.topology.Components[e.to].Tick)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			j.worker.mu.Lock()
			slots := j.healthyOf(j.slots(e.to))
			j.worker.mu.Unlock()
			for _, slot := range slots {
				_ = j.send((&route{edge: e, slot: slot}).next(j, 0, Data, &now)) // A time can always be sent.
			}
		case <-ctx.Done():
			return
		}
	}
}

// finish has each bolt finish in its turn. Links keep their order, so that also flushes what had no anchor.
func (j *Job) finish(ctx context.Context) {
	last := &finishing{}
	for _, e := range j.edges {
		if e.isControl() && e.Stream == finishStream {
			last.edges = append(last.edges, e)
		}
	}
	task := newSpoutTask(j, 0, func(_ Task, out *SpoutOutput) (Spout, error) {
		last.out = out
		return last, nil
	})
	task.counters = &counters{}
	task.run(ctx)
}

type finishing struct {
	out     *SpoutOutput
	edges   []*edge
	waiting bool
}

func (f *finishing) Next() error {
	switch {
	case f.waiting:
	case len(f.edges) == 0:
		return io.EOF
	default:
		f.out.sendAlong(f.edges[:1], nil, Message{Stream: finishStream})
		f.edges, f.waiting = f.edges[1:], true
	}
	return nil
}

func (f *finishing) Ack(any)       { f.waiting = false }
func (*finishing) Fail(any, error) {}

// disturb ends a finite run that may have lost a tuple or a task's state, or may repeat one. It needs worker.mu.
func (j *Job) disturb(cause error) {
	if j.topology.Finite && j.started && j.err == nil {
		j.err = fmt.Errorf("the run was not exact: %w", cause)
		j.stopSpouts()
	}
}

// Err says why a [Topology.Finite] job ended before it had finished. Running it again from the start mends that.
func (j *Job) Err() error {
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	return j.err
}
