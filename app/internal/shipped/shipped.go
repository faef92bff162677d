// Package shipped runs a user's topology on its home appliance.
package shipped

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/pipeline"
	sdk "github.com/mobilestorm/mobilestorm/pipeline/camera"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox/wasm"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Config is what a topology runs with.
type Config struct {
	Topology pipeline.Topology
	Code     []byte
	Home     *pipeline.Worker
	Journal  camera.Journal
	// Camera finds one of the cluster's cameras on this appliance.
	Camera func(name string) (*camera.Camera, error)
	// ClearVideoGate returns the check of who may be sent a camera's video for a user's code.
	ClearVideoGate func(camera string) func(worker, codec string) bool
}

// Topology is a user's topology, from its start until it is killed.
type Topology struct {
	config  Config
	outputs outputs
	stop    context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	assignment pipeline.Assignment
	job        *pipeline.Job
	status     Status
	// logged is when each component's errors were last put in the cluster's log.
	logged map[string]time.Time
}

// Status is what only the running topology knows.
type Status struct {
	// Ended is true once it has finished, or failed with the Error.
	Ended bool
	Error string
	// LastErrors is keyed by component, or by the topology's name for a node that cannot load its code.
	LastErrors map[string]api.ComponentError
}

// Start returns at once. The topology waits for its first assignment.
func Start(config Config) *Topology {
	t := &Topology{config: config, outputs: outputs{finite: config.Topology.Finite}, logged: map[string]time.Time{}}
	t.status.LastErrors = map[string]api.ComponentError{}
	var ctx context.Context
	ctx, t.stop = context.WithCancel(context.Background())
	t.running.Go(func() {
		err := t.runToEnd(ctx)
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.status.Ended = true; err != nil {
			t.status.Error = err.Error()
		}
		t.outputs.end()
	})
	return t
}

// runToEnd starts a finite run again until one is exact. Losing a node is no fault of the code's, and does not count.
func (t *Topology) runToEnd(ctx context.Context) error {
	load := sync.OnceValues(func() (sandbox.Program, error) { return wasm.Compile.Load(ctx, t.config.Code) })
	// The nodes compile the code meanwhile.
	t.running.Go(func() { _, _ = load() })
	defer func() {
		if program, err := load(); err == nil {
			program.Close()
		}
	}()
	const mostFaults = 3
	for faults := 0; ; wait.For(ctx, time.Second) {
		err := t.runOnce(ctx, t.registry(load))
		if err == nil {
			return nil
		}
		if t.config.Topology.Finite {
			t.outputs.discard()
		}
		if !errors.Is(err, pipeline.ErrWorkerLost) {
			faults++
		}
		if faults == mostFaults || ctx.Err() != nil {
			return err
		}
		t.config.Journal.Event(api.EventReplay, fmt.Sprintf("%s starts again: %v", t.config.Topology.Name, err))
	}
}

func (t *Topology) registry(load func() (sandbox.Program, error)) pipeline.Registry {
	registry := pipeline.UsersRegistry(t.config.Topology,
		func(task pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
			program, err := load()
			if err != nil {
				return nil, err
			}
			return program.Spout(task, out)
		},
		func(task pipeline.Task) (pipeline.Bolt, error) {
			program, err := load()
			if err != nil {
				return nil, err
			}
			return program.Bolt(task)
		})
	registry.Code, registry.Bolts[pipeline.OutputKind] = t.config.Code, t.outputs.bolt
	registry.Spouts[sdk.ResultsKind], registry.Spouts[sdk.VideoKind] = t.newResultsSpout, t.newVideoSpout
	return registry
}

var errStopped = errors.New("the topology was stopped")

func (t *Topology) runOnce(ctx context.Context, registry pipeline.Registry) error {
	job, err := t.config.Home.Start(t.config.Topology, pipeline.Assignment{}, registry, t.report)
	if err != nil {
		return err
	}
	defer job.Stop()
	t.mu.Lock()
	t.job = job
	job.Reassign(t.assignment)
	t.mu.Unlock()
	select {
	case <-job.Done():
		return job.Err()
	case <-ctx.Done():
		return errStopped
	}
}

// report logs a component's errors now and then, since one that always fails would fill the log.
func (t *Topology) report(failure *pipeline.TaskError) {
	const logEvery = 30 * time.Second
	latest := api.ComponentError{Time: time.Now(), Node: t.config.Journal.NodeName(failure.Worker), Message: fmt.Sprintf("%.500s", failure.Message)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.knows(failure.Component) {
		return
	}
	t.status.LastErrors[failure.Component] = latest
	if time.Since(t.logged[failure.Component]) > logEvery {
		t.logged[failure.Component] = latest.Time
		t.config.Journal.Event(api.EventFailure, fmt.Sprintf("%s of %s failed on %s: %s", failure.Component, t.config.Topology.Name, latest.Node, latest.Message))
	}
}

func (t *Topology) knows(name string) bool {
	_, found := t.config.Topology.Component(name)
	return found || name == t.config.Topology.Name
}

// Reassign moves the topology's tasks, or pauses or resumes them.
func (t *Topology) Reassign(assignment pipeline.Assignment) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job != nil && !t.status.Ended && !reflect.DeepEqual(assignment, t.assignment) {
		t.job.Reassign(assignment)
	}
	t.assignment = assignment
}

// Status returns the topology's state and its latest run, which is nil at first.
func (t *Topology) Status() (Status, *pipeline.Job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	status := t.status
	status.LastErrors = maps.Clone(status.LastErrors)
	return status, t.job
}

// Tail yields the outputs that are kept and then the new ones, in batches, until the topology or ctx ends.
func (t *Topology) Tail(ctx context.Context) iter.Seq[[]api.Output] { return t.outputs.follow(ctx) }

// Close stops the topology on every node.
func (t *Topology) Close() {
	t.stop()
	t.running.Wait()
}
