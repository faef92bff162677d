package nimbus

import (
	"encoding/json"
	"log/slog"
	"path"
	"slices"
	"strings"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// View is the store at one moment. It never changes. Its lists have the oldest entry first.
type View struct {
	// Online is false while the store cannot be reached, and this is the last that was seen of it.
	Online     bool
	Leader     string
	Epoch      int64
	Appliances []Appliance
	Clusters   []*ClusterView

	// topologies holds those of the clusters' Topologies, and all those of every kind.
	topologies, all map[string]*TopologyView
}

// ClusterView is a cluster with all that is in it.
type ClusterView struct {
	ID string
	Cluster
	Nodes []*NodeView
	// Jobs are the topologies that are [Submission.Batch], Shipped those with code of their own, and Topologies the rest.
	Topologies, Jobs, Shipped []*TopologyView
	// Busy holds the ids of the nodes that are given work.
	Busy []string

	nodes map[string]*NodeView
}

// NodeView is a member with its links.
type NodeView struct {
	ID string
	Member
	// Links is keyed by appliance.
	Links map[string]Presence
	// Reading is zero until an appliance has seen it work.
	Reading
}

// TopologyView is a submission with its placement.
type TopologyView struct {
	Name    string
	Cluster string
	// Created tells this submission from any other of the same name.
	Created int64
	Submission
	// Placement has the submission's home and no slots until Nimbus has placed it.
	Placement Placement
	Load      Load
}

// Cluster returns the cluster with this id, or nil.
func (v *View) Cluster(id string) *ClusterView {
	return find(v.Clusters, func(c *ClusterView) bool { return c.ID == id })
}

// Topology returns the topology with this name in any cluster, or nil.
func (v *View) Topology(name string) *TopologyView {
	return v.topologies[name]
}

// Any is Topology for jobs and shipped topologies too.
func (v *View) Any(name string) *TopologyView { return v.all[name] }

// Appliance returns the appliance with this id, if it is running.
func (v *View) Appliance(id string) (Appliance, bool) {
	found := find(v.Appliances, func(a Appliance) bool { return a.ID == id })
	return found, found.ID != ""
}

// Node returns the member with this id, or nil.
func (c *ClusterView) Node(id string) *NodeView {
	return c.nodes[id]
}

// All returns the cluster's topologies of every kind.
func (c *ClusterView) All() []*TopologyView { return slices.Concat(c.Topologies, c.Jobs, c.Shipped) }

func (n *NodeView) canRun(home string, private bool, codec string) bool {
	_, linked := n.Links[home]
	return linked && (n.Trusted || !private) && n.Decodes(codec)
}

// Assignment is what the topology's home runs.
func (t *TopologyView) Assignment() pipeline.Assignment {
	return pipeline.Assignment{Slots: t.Placement.Slots, Paused: t.Paused}
}

func find[T any](list []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		found = list[i]
	}
	return found
}

func newView(tree *store.Snapshot) *View {
	view := &View{Online: tree.Online, topologies: map[string]*TopologyView{}, all: map[string]*TopologyView{}}
	view.Leader, view.Epoch = tree.Leader(appliancesPath)
	each(tree, appliancesPath, func(_ string, appliance Appliance, _ store.Entry) {
		view.Appliances = append(view.Appliances, appliance)
	})
	for _, id := range tree.Children("") {
		if strings.HasPrefix(id, "_") {
			continue
		}
		if cluster, _, ok := read[Cluster](tree, id); ok {
			view.add(newClusterView(tree, id, cluster))
		}
	}
	each(tree, readingsPath, func(appliance string, readings Readings, _ store.Entry) { view.addReadings(appliance, readings) })
	return view
}

func (v *View) add(cluster *ClusterView) {
	v.Clusters = append(v.Clusters, cluster)
	for _, topology := range cluster.Topologies {
		v.topologies[topology.Name] = topology
	}
	for _, topology := range cluster.All() {
		v.all[topology.Name] = topology
	}
}

func (v *View) addReadings(appliance string, readings Readings) {
	for _, cluster := range v.Clusters {
		for _, node := range cluster.Nodes {
			if reading, ok := readings.Nodes[node.ID]; ok {
				node.Reading = reading
			}
		}
		for _, topology := range cluster.All() {
			if topology.Placement.Home == appliance {
				topology.Load = readings.Loads[topology.Name]
			}
		}
	}
}

func newClusterView(tree *store.Snapshot, id string, cluster Cluster) *ClusterView {
	view := &ClusterView{ID: id, Cluster: cluster, nodes: map[string]*NodeView{}}
	view.Busy, _, _ = read[[]string](tree, path.Join(id, assignmentsFolder))

	each(tree, path.Join(id, membersFolder), func(node string, member Member, _ store.Entry) {
		view.nodes[node] = &NodeView{ID: node, Member: member, Links: map[string]Presence{}}
		view.Nodes = append(view.Nodes, view.nodes[node])
	})
	each(tree, path.Join(id, nodesFolder), func(name string, presence Presence, _ store.Entry) {
		if node, appliance, _ := strings.Cut(name, "@"); view.nodes[node] != nil {
			view.nodes[node].Links[appliance] = presence
		}
	})
	each(tree, path.Join(id, topologiesFolder), func(name string, submission Submission, entry store.Entry) {
		placement, _, _ := read[Placement](tree, path.Join(id, assignmentsFolder, name))
		if placement.Submission != entry.Created || placement.Home == "" {
			placement = Placement{Submission: entry.Created, Home: submission.Home, Site: submission.Site}
		}
		topology := &TopologyView{Name: name, Cluster: id, Created: entry.Created, Submission: submission, Placement: placement}
		switch {
		case submission.Batch:
			view.Jobs = append(view.Jobs, topology)
		case submission.Topology.Code != "":
			view.Shipped = append(view.Shipped, topology)
		default:
			view.Topologies = append(view.Topologies, topology)
		}
	})
	return view
}

func read[T any](tree *store.Snapshot, at string) (value T, entry store.Entry, ok bool) {
	if entry, ok = tree.Get(at); !ok || len(entry.Data) == 0 {
		return value, entry, false
	}
	if err := json.Unmarshal(entry.Data, &value); err != nil {
		slog.Error("an entry of the store cannot be read", "path", at, "error", err)
		return value, entry, false
	}
	return value, entry, true
}

func each[T any](tree *store.Snapshot, folder string, visit func(name string, value T, entry store.Entry)) {
	for _, name := range tree.Children(folder) {
		if value, entry, ok := read[T](tree, path.Join(folder, name)); ok {
			visit(name, value, entry)
		}
	}
}
