package nimbus

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

var venue = []Appliance{{ID: "home", Site: "hall", Node: "own"}}

func phone(id string, executors int) *NodeView {
	return &NodeView{
		ID: id, Member: Member{Executors: executors}, Links: map[string]Presence{"home": {Working: true}},
		Reading: Reading{Speed: 100, OnBattery: true, Charge: 50},
	}
}

func camera(name string, tasks int) *TopologyView {
	b := pipeline.NewBuilder(name)
	b.Spout("source")
	b.Bolt("decode").Tasks(tasks).Shuffle("source")
	b.Bolt("detect").Tasks(tasks).Together("decode")
	topology, _ := b.Build()
	return &TopologyView{
		Name: name, Submission: Submission{Topology: topology, Movable: true}, Placement: Placement{Home: "home", Site: "hall"},
	}
}

// settle plans until nothing changes, as Nimbus does, and returns false if that does not happen.
func settle(appliances []Appliance, cluster *ClusterView) bool {
	for range 20 {
		busy, placements := Plan(appliances, cluster)
		changed := !slices.Equal(busy, cluster.Busy)
		cluster.Busy = busy
		for _, topology := range cluster.All() {
			changed = changed || !reflect.DeepEqual(topology.Placement, placements[topology.Name])
			topology.Placement = placements[topology.Name]
		}
		if !changed {
			return true
		}
	}
	return false
}

func workersOf(topology *TopologyView, component string) (workers []string) {
	for _, slot := range topology.Placement.Slots[component] {
		workers = append(workers, slot.Worker)
	}
	slices.Sort(workers)
	return workers
}

func TestADeadNodesTasksGoToItsTopologysNodesBeforeFreeOnes(t *testing.T) {
	door := camera("door", 2)
	door.Placement.Slots = map[string][]pipeline.Slot{"decode": {{Worker: "doomed"}, {Worker: "roomy"}}}
	cluster := &ClusterView{Nodes: []*NodeView{phone("free", 1), phone("doomed", 1), phone("roomy", 2)}, Topologies: []*TopologyView{door}}
	require.True(t, settle(venue, cluster))
	require.Equal(t, []string{"doomed", "roomy"}, workersOf(door, "decode"))

	clear(cluster.Nodes[1].Links)
	require.True(t, settle(venue, cluster))
	require.Equal(t, []string{"roomy", "roomy"}, workersOf(door, "decode"))
	clear(cluster.Nodes[2].Links)
	require.True(t, settle(venue, cluster))
	require.Equal(t, []string{"free"}, workersOf(door, "decode"))
}

func TestMoreCamerasThanExecutorsAreSpreadEvenly(t *testing.T) {
	cluster := &ClusterView{Nodes: []*NodeView{phone("a", 1), phone("b", 2)}}
	for i := range 9 {
		cluster.Topologies = append(cluster.Topologies, camera(fmt.Sprint(i), 1))
	}
	require.True(t, settle(venue, cluster))
	cameras := map[pipeline.Slot]int{}
	for _, topology := range cluster.Topologies {
		cameras[topology.Placement.Slots["decode"][0]]++
	}
	require.Equal(t, map[pipeline.Slot]int{{Worker: "a"}: 3, {Worker: "b"}: 3, {Worker: "b", Executor: 1}: 3}, cameras)
}

func TestATaskFollowsItsHeaviestInput(t *testing.T) {
	topology := camera("door", 1)
	topology.Topology.Components[2].Inputs[0].Together = false
	cluster := &ClusterView{Nodes: []*NodeView{phone("a", 1), phone("b", 1), phone("own", 1)}, Topologies: []*TopologyView{topology}}
	require.True(t, settle(venue, cluster))
	require.NotEqual(t, workersOf(topology, "decode"), workersOf(topology, "detect"))

	topology.Load.Heaviest = map[string]string{"decode": "source", "detect": "decode"}
	require.True(t, settle(venue, cluster))
	require.Equal(t, []string{"own", "own"}, append(workersOf(topology, "decode"), workersOf(topology, "detect")...))
}

func TestACameraMovesOnlyWithinItsSite(t *testing.T) {
	pulled, pushed := camera("pulled", 0), camera("pushed", 0)
	pushed.Movable = false
	cluster := &ClusterView{Topologies: []*TopologyView{pulled, pushed}}
	appliances := []Appliance{{ID: "cloud", Site: "far"}}
	require.True(t, settle(appliances, cluster))
	require.Equal(t, "home", pulled.Placement.Home)
	require.True(t, settle(append(appliances, Appliance{ID: "heir", Site: "hall"}), cluster))
	require.Equal(t, []string{"heir", "home"}, []string{pulled.Placement.Home, pushed.Placement.Home})
}

func TestAutoTakesWhatEachCameraCanUseAndLetsPhonesTakeTurns(t *testing.T) {
	door := camera("door", 0)
	door.Load = Load{Rate: 30, Slowest: 10, Codec: "h264"}
	cluster := &ClusterView{Cluster: Cluster{Size: AutoSize}, Topologies: []*TopologyView{door}}
	for _, id := range []string{"a", "b", "c", "laptop", "sluggish"} {
		cluster.Nodes = append(cluster.Nodes, phone(id, 1))
	}
	a, b, c, laptop, sluggish := cluster.Nodes[0], cluster.Nodes[1], cluster.Nodes[2], cluster.Nodes[3], cluster.Nodes[4]
	laptop.OnBattery, sluggish.Reading = false, Reading{Speed: 5}
	for _, step := range []struct {
		change func()
		want   []string
	}{
		{func() {}, []string{"a", "laptop"}},
		{func() { a.Charge -= 5 }, []string{"a", "laptop"}},
		{func() { a.Charge -= 5 }, []string{"b", "laptop"}},
		{func() { b.Codecs = []string{"vp8"} }, []string{"c", "laptop"}},
		{func() { c.Links["home"] = Presence{} }, []string{"a", "laptop"}},
		{func() { door.Private, a.Trusted = true, true }, []string{"a", "laptop"}},
		{func() { door.Paused = true }, nil},
	} {
		step.change()
		require.True(t, settle(venue, cluster))
		require.Equal(t, step.want, cluster.Busy)
	}
}

func TestAnyPlanComesToRestAndKeepsItsRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := &ClusterView{Cluster: Cluster{Size: rapid.IntRange(AutoSize, 6).Draw(t, "size")}}
		nodes := map[string]*NodeView{}
		for i := range rapid.IntRange(0, 12).Draw(t, "nodes") {
			n := phone(fmt.Sprint(i), rapid.IntRange(1, 4).Draw(t, "executors"))
			n.Standing = Standing{Trusted: rapid.Bool().Draw(t, "trusted"), Paused: rapid.IntRange(0, 5).Draw(t, "paused") == 0}
			n.Reading = Reading{rapid.Float64Range(5, 500).Draw(t, "speed"), rapid.Bool().Draw(t, "battery"), rapid.Float64Range(1, 80).Draw(t, "charge")}
			cluster.Nodes, nodes[n.ID] = append(cluster.Nodes, n), n
		}
		for i := range rapid.IntRange(1, 6).Draw(t, "cameras") {
			c := camera(fmt.Sprint(i), rapid.IntRange(0, 4).Draw(t, "tasks"))
			c.Private, c.Load.Rate = rapid.Bool().Draw(t, "private"), rapid.Float64Range(0, 300).Draw(t, "rate")
			cluster.Topologies = append(cluster.Topologies, c)
		}
		require.True(t, settle(venue, cluster))
		if cluster.Size > 0 {
			require.LessOrEqual(t, len(cluster.Busy), cluster.Size)
		}
		for _, topology := range cluster.Topologies {
			require.Equal(t, topology.Placement.Slots["decode"], topology.Placement.Slots["detect"])
			for _, id := range workersOf(topology, "decode") {
				require.Contains(t, cluster.Busy, id)
				require.False(t, nodes[id].Paused || topology.Private && !nodes[id].Trusted)
			}
		}
	})
}

func BenchmarkPlan1000NodesAnd200Cameras(b *testing.B) {
	for name, size := range map[string]int{"all": 0, "auto": AutoSize} {
		b.Run(name, func(b *testing.B) {
			cluster := &ClusterView{Cluster: Cluster{Size: size}}
			for i := range 1000 {
				cluster.Nodes = append(cluster.Nodes, phone(fmt.Sprintf("%016x", i*7919), 1+i%4))
			}
			for i := range 200 {
				cluster.Topologies = append(cluster.Topologies, camera(fmt.Sprint(i), 0))
				cluster.Topologies[i].Load.Rate = 300
			}
			require.True(b, settle(venue, cluster))
			for b.Loop() {
				Plan(venue, cluster)
			}
		})
	}
}
