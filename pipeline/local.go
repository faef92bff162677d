package pipeline

import (
	"cmp"
	"context"
	"sync"
)

// LocalWorker is the name of the only worker in [RunLocal].
const LocalWorker = "local"

// RunLocal runs a topology in this process until its spouts are done or ctx ends: the thesis's Local Mode.
// report is as for [Worker.Start].
func RunLocal(ctx context.Context, topology Topology, registry Registry, executors int, report func(*TaskError)) error {
	worker := NewWorker(LocalWorker, executors, registry.Bolts)
	defer worker.Close()

	assignment := Assignment{Slots: map[string][]Slot{}}
	for _, component := range topology.Components {
		for index := range executors {
			if !component.Home && (component.Tasks == 0 || index < component.Tasks) {
				assignment.Slots[component.Name] = append(assignment.Slots[component.Name], Slot{LocalWorker, index})
			}
		}
	}
	job, err := worker.Start(topology, assignment, registry, report)
	if err != nil {
		return err
	}
	select {
	case <-job.Done():
		return job.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Run is [RunLocal] for unit tests: it runs what has been declared on four executors, and stops at the first
// error. It passes on each tuple that reaches a [Builder.Output], one at a time, with that output's name.
func (b *Builder) Run(ctx context.Context, deliver func(output string, tuple Tuple)) error {
	topology, err := b.Build()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var delivering sync.Mutex
	registry := UsersRegistry(topology, b.OpenSpout, b.OpenBolt)
	registry.Bolts[OutputKind] = func(task Task) (Bolt, error) {
		return BoltFunc(func(tuple Tuple, _ *Output) error {
			delivering.Lock()
			defer delivering.Unlock()
			if tuple.Mark == Data {
				deliver(task.Component, tuple)
			}
			return nil
		}), nil
	}
	const executors = 4
	err = RunLocal(ctx, topology, registry, executors, func(failure *TaskError) { stop(failure) })
	return cmp.Or(context.Cause(ctx), err)
}
