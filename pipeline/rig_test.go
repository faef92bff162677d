package pipeline_test

import (
	"maps"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/internal/pipelinetest"
)

// rig is a home with workers, in virtual time. The test itself plays the spout, which is named "spout".
type rig struct {
	t     *testing.T
	home  *pipeline.Worker
	job   *pipeline.Job
	wires map[string]*pipelinetest.Wire
	out   *pipeline.SpoutOutput
	steps chan func()
	// behave, if set, runs before a bolt passes its tuple on.
	behave func(pipeline.Task, pipeline.Tuple) error

	mu       sync.Mutex
	seen     []sighting
	outcomes map[any]error
	reports  []*pipeline.TaskError
	made     map[string]int
	closed   map[string]int
}

type sighting struct {
	pipeline.Task
	pipeline.Tuple
}

type relayBolt struct {
	rig  *rig
	task pipeline.Task
}

func (b relayBolt) Execute(tuple pipeline.Tuple, out *pipeline.Output) error {
	b.rig.locked(func() { b.rig.seen = append(b.rig.seen, sighting{b.task, tuple}) })
	if b.rig.behave != nil {
		if err := b.rig.behave(b.task, tuple); err != nil {
			return err
		}
	}
	if tuple.Mark == pipeline.Data {
		if counted, ok := tuple.Payload.(pipeline.Counted); ok {
			counted.Retain()
		}
		message := pipeline.Message{Key: tuple.Key, Payload: tuple.Payload}
		if targets := out.Targets()[pipeline.DefaultStream]; len(targets) > 0 {
			message.To = targets[len(tuple.Key)%len(targets)]
		}
		out.Send(message)
	}
	return nil
}

func (b relayBolt) Close() error {
	b.rig.locked(func() { b.rig.closed[b.task.Component]++ })
	return nil
}

type slots = map[string][]pipeline.Slot

func on(worker string, executors ...int) (list []pipeline.Slot) {
	for _, executor := range executors {
		list = append(list, pipeline.Slot{Worker: worker, Executor: executor})
	}
	return list
}

// newRig runs a topology of relays on the home and the workers "a" and "b", each with two executors.
func newRig(t *testing.T, declare func(*pipeline.Builder), placed slots) *rig {
	b := pipeline.NewBuilder("test")
	b.Spout("spout")
	declare(b)
	topology, err := b.Build()
	require.NoError(t, err)

	r := &rig{
		t: t, wires: map[string]*pipelinetest.Wire{}, steps: make(chan func(), 10000),
		outcomes: map[any]error{}, made: map[string]int{}, closed: map[string]int{},
	}
	registry := pipeline.Registry{Bolts: map[string]pipeline.BoltFactory{}, Spouts: map[string]pipeline.SpoutFactory{
		"spout": func(_ pipeline.Task, out *pipeline.SpoutOutput) (pipeline.Spout, error) {
			r.locked(func() { r.out = out })
			return r, nil
		},
	}}
	for _, component := range topology.Components {
		registry.Bolts[component.Kind] = func(task pipeline.Task) (pipeline.Bolt, error) {
			r.locked(func() { r.made[task.Component]++ })
			return relayBolt{r, task}, nil
		}
	}
	r.home = pipeline.NewWorker("home", 2, registry.Bolts)
	t.Cleanup(r.home.Close)
	for _, name := range []string{"a", "b"} {
		worker := pipeline.NewWorker(name, 2, registry.Bolts)
		r.wires[name] = pipelinetest.Connect(r.home, worker, name)
		t.Cleanup(worker.Close)
		t.Cleanup(func() { r.wires[name].Break(pipeline.ErrWorkerLost) })
	}
	r.job, err = r.home.Start(topology, pipeline.Assignment{Slots: placed}, registry, func(failure *pipeline.TaskError) {
		r.locked(func() { r.reports = append(r.reports, failure) })
	})
	require.NoError(t, err)
	synctest.Wait()
	return r
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) Next() error {
	select {
	case step := <-r.steps:
		r.out.Wake()
		step()
	default:
	}
	return nil
}

func (r *rig) Ack(id any)               { r.Fail(id, nil) }
func (r *rig) Fail(id any, cause error) { r.locked(func() { r.outcomes[id] = cause }) }

// do runs a step as the spout, and returns when everything has come to rest.
func (r *rig) do(step func()) {
	r.steps <- step
	r.locked(func() { r.out.Wake() })
	synctest.Wait()
}

func (r *rig) emit(id, payload any) {
	r.do(func() { r.out.Emit(id, payload) })
}

func (r *rig) open(id any, options pipeline.GroupOptions) (group *pipeline.Group, err error) {
	r.do(func() {
		if group, err = r.out.Open(id, options); err == nil {
			group.Emit([]byte("first"))
		}
	})
	return group, err
}

func (r *rig) mustOpen(id any) *pipeline.Group {
	group, err := r.open(id, pipeline.GroupOptions{})
	require.NoError(r.t, err)
	return group
}

// at returns what a component has been given, in order.
func (r *rig) at(component string) (seen []sighting) {
	synctest.Wait()
	r.locked(func() {
		for _, s := range r.seen {
			if s.Task.Component == component {
				seen = append(seen, s)
			}
		}
	})
	return seen
}

func (r *rig) lastAt(component string) sighting {
	seen := r.at(component)
	require.NotEmpty(r.t, seen)
	return seen[len(seen)-1]
}

func (r *rig) settled() (outcomes map[any]error) {
	synctest.Wait()
	r.locked(func() { outcomes = maps.Clone(r.outcomes) })
	return outcomes
}
