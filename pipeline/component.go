package pipeline

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"time"
)

// Spout is a source of tuples. Its methods are called from one goroutine.
// One that fails or panics is closed, reported and made again.
type Spout interface {
	// Next emits what is ready and returns. It is called again at once if it emitted, and otherwise after
	// an Ack, a Fail, a [SpoutOutput.Wake] or a tenth of a second. It is not called while the topology is
	// paused or full. io.EOF means that there is nothing more, unless something fails.
	Next() error
	// Ack says that the tuple or group with this id, and all that came of it, has been processed.
	Ack(id any)
	// Fail says that some of it may not have been. The spout decides whether to emit it again.
	Fail(id any, cause error)
}

// Ticker is a spout whose source cannot wait. Tick is called before each Next, and in its place
// while the topology is paused or full.
type Ticker interface {
	Tick()
}

// Bolt processes tuples, one at a time. Returning nil acknowledges the tuple. After an error or a panic
// the tuple and the bolt's open groups fail, and the bolt is closed, reported and made again.
//
// A bolt may also be a [TickBolt] or a [Finisher]. A spout or bolt that has something to let go of
// implements [io.Closer].
type Bolt interface {
	Execute(tuple Tuple, out *Output) error
}

// BoltFunc is a bolt with no state.
type BoltFunc func(tuple Tuple, out *Output) error

// Execute calls f.
func (f BoltFunc) Execute(tuple Tuple, out *Output) error { return f(tuple, out) }

// Factory is a [BoltFactory] that gives f to every task.
func (f BoltFunc) Factory(Task) (Bolt, error) { return f, nil }

// Task tells a new spout or bolt what it is.
type Task struct {
	Component string
	Slot      Slot
	// RawConfig is [Component.Config], and TimeLimit the topology's.
	RawConfig json.RawMessage `json:",omitempty"`
	TimeLimit time.Duration
}

// Config reads what [Declarer.Config] was given.
func (t Task) Config(value any) error {
	if err := json.Unmarshal(t.RawConfig, value); err != nil {
		return fmt.Errorf("reading the configuration of %q: %w", t.Component, err)
	}
	return nil
}

// SpoutFactory makes the spout of one task.
type SpoutFactory func(task Task, out *SpoutOutput) (Spout, error)

// BoltFactory makes the bolt of one task.
type BoltFactory func(task Task) (Bolt, error)

// Registry holds the code of components, by kind.
type Registry struct {
	Spouts map[string]SpoutFactory
	Bolts  map[string]BoltFactory
	// Code, at a home, is sent to each worker that has tasks, for its [CodeLoader].
	Code []byte
}

// UsersRegistry returns a registry in which these two make all of a topology's users' components.
func UsersRegistry(topology Topology, spout func(Task, Emitter) (Spout, error), bolt BoltFactory) Registry {
	registry := Registry{Spouts: map[string]SpoutFactory{}, Bolts: map[string]BoltFactory{}}
	for _, component := range topology.Components {
		if component.IsUsers() {
			registry.Bolts[component.Kind] = bolt
			registry.Spouts[component.Kind] = func(task Task, out *SpoutOutput) (Spout, error) { return spout(task, out) }
		}
	}
	return registry
}

// guard runs a component's code and turns its panic into an error.
func guard(run func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			slog.Error("a task panicked", "panic", reason, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", reason)
		}
	}()
	return run()
}

func closeComponent(component any) {
	if closer, ok := component.(io.Closer); ok {
		if err := guard(closer.Close); err != nil {
			slog.Warn("closing a task failed", "error", err)
		}
	}
}
