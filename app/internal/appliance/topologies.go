package appliance

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/mobilestorm/mobilestorm/app/internal/shipped"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// maxTopologies is for each cluster. The store keeps the code of each in memory.
const maxTopologies = 32

func topologySubject(name string) string { return fmt.Sprintf("a topology or camera named %q", name) }

func (a *Appliance) findTopology(name string) (*nimbus.TopologyView, error) {
	if topology := a.view().Any(canonical(name)); topology != nil {
		return topology, nil
	}
	return nil, api.Errorf(api.NotFound, "there is no topology named %q", name)
}

func (a *Appliance) findUsersTopology(name string) (*nimbus.TopologyView, error) {
	topology, err := a.findTopology(name)
	if err == nil && kindOf(topology) != api.UsersTopology {
		return nil, api.Errorf(api.Conflict, `%q is the topology of a %s; use "mobilestorm %[2]s" for it`, name, kindOf(topology))
	}
	return topology, err
}

// Topologies lists those of every cluster: the cameras', the jobs' and the users' own.
func (a *Appliance) Topologies() []api.Graph {
	graphs := []api.Graph{}
	for _, cluster := range a.view().Clusters {
		for _, topology := range cluster.All() {
			graphs = append(graphs, a.describeGraph(topology))
		}
	}
	return graphs
}

// Topology describes one topology.
func (a *Appliance) Topology(name string) (api.Graph, error) {
	topology, err := a.findTopology(name)
	if err != nil {
		return api.Graph{}, err
	}
	return a.describeGraph(topology), nil
}

// SubmitTopology checks a user's topology, and stores it with its code. This appliance is its home.
func (a *Appliance) SubmitTopology(ctx context.Context, id string, request api.NewTopology) (api.Graph, error) {
	cluster, err := a.findCluster(id)
	if err != nil {
		return api.Graph{}, err
	}
	if len(cluster.Shipped) >= maxTopologies {
		return api.Graph{}, api.Errorf(api.Conflict, "a cluster may have at most %d topologies of your own; kill one first", maxTopologies)
	}
	checked, err := a.checkTopology(ctx, id, request)
	if err != nil {
		return api.Graph{}, invalid(err)
	}
	name := checked.Topology.Name
	submission := nimbus.Submission{Topology: checked.Topology, Home: a.id, Site: a.self().Site, Movable: true}
	err = a.commit(ctx, topologySubject(name), func(ctx context.Context) error {
		return a.directory.SubmitWithCode(ctx, id, submission, checked.Code)
	})
	if err != nil {
		return api.Graph{}, err
	}
	return a.Topology(name)
}

func (a *Appliance) checkTopology(ctx context.Context, cluster string, request api.NewTopology) (shipped.Checked, error) {
	checked, err := shipped.Check(ctx, request)
	if err != nil {
		return checked, err
	}
	for _, name := range checked.Cameras {
		if _, err := a.cameraIn(cluster, name); err != nil {
			return checked, err
		}
	}
	checked.Topology.Name = canonical(checked.Topology.Name)
	return checked, checkName("topology", checked.Topology.Name)
}

// ChangeTopology pauses or resumes any topology, or rebalances a user's.
func (a *Appliance) ChangeTopology(ctx context.Context, name string, change api.TopologyChange) (api.Graph, error) {
	find := a.findTopology
	if len(change.Tasks) > 0 {
		find = a.findUsersTopology
	}
	topology, err := find(name)
	if err != nil {
		return api.Graph{}, err
	}
	err = a.commit(ctx, topologySubject(name), func(ctx context.Context) error {
		return a.directory.Amend(ctx, topology, func(submission *nimbus.Submission) error {
			setIfGiven(&submission.Paused, change.Paused)
			return rebalance(submission.Topology.Components, change.Tasks)
		})
	})
	if err != nil {
		return api.Graph{}, err
	}
	return a.Topology(name)
}

func rebalance(components []pipeline.Component, tasks map[string]int) error {
	for name, count := range tasks {
		i := slices.IndexFunc(components, func(c pipeline.Component) bool { return c.Name == name })
		if i < 0 {
			return api.Errorf(api.Invalid, "the topology has no component %q", name)
		}
		switch leader, follows := components[i].Follows(); {
		case count < 0:
			return api.Errorf(api.Invalid, "the task count of %q is negative", name)
		case components[i].Home:
			return api.Errorf(api.Invalid, "%q runs on the appliance, with one task", name)
		case follows:
			return api.Errorf(api.Invalid, "%q has a task beside each of %q; rebalance that", name, leader)
		}
		components[i].Tasks = count
	}
	return nil
}

// KillTopology stops a user's topology, and deletes its code from the store and the nodes.
func (a *Appliance) KillTopology(ctx context.Context, name string) error {
	topology, err := a.findUsersTopology(name)
	if err != nil {
		return err
	}
	return a.commit(ctx, topologySubject(name), func(ctx context.Context) error { return a.directory.Stop(ctx, topology) })
}

// TailTopology yields a user's topology's recent outputs and then the new ones, in batches, until it or ctx ends.
// Those of a finite one come only when it has finished.
func (a *Appliance) TailTopology(ctx context.Context, name string) (iter.Seq[[]api.Output], error) {
	topology, err := a.findUsersTopology(name)
	if err != nil {
		return nil, err
	}
	running := a.topologies.of(topology)
	if running == nil {
		return nil, api.Errorf(api.Conflict, "%s", a.whyNotHere(topology))
	}
	return running.Tail(ctx), nil
}

func (a *Appliance) whyNotHere(topology *nimbus.TopologyView) string {
	if home, alive := a.view().Appliance(topology.Placement.Home); !alive {
		return fmt.Sprintf("the appliance that %q lives on is not running", topology.Name)
	} else if home.ID != a.id {
		return a.whereIs(topology)
	}
	return fmt.Sprintf("not all of the code of %q has been stored; if that lasts, kill it and submit it again", topology.Name)
}
