package pipeline

import "context"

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
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
