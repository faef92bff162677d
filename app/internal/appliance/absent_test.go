package appliance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node"
)

func TestOnlyABrowserThatIsKnownToBeAwayIsTimed(t *testing.T) {
	tab := &nimbus.NodeView{ID: "tab", Member: nimbus.Member{Kind: node.Browser}}
	laptop := &nimbus.NodeView{ID: "laptop", Member: nimbus.Member{Kind: node.Native}}
	view := &nimbus.View{Online: true, Appliances: []nimbus.Appliance{{ID: "home"}}, Clusters: []*nimbus.ClusterView{{
		ID: "hall", Nodes: []*nimbus.NodeView{tab, laptop},
		Topologies: []*nimbus.TopologyView{{Placement: nimbus.Placement{Home: "home"}}},
	}}}
	first := time.Unix(1000, 0)
	later := first.Add(time.Hour)
	absent := absences(nil).next(view, first)
	require.Equal(t, absences{{"hall", "tab"}: first}, absent.next(view, later))

	offline, homeless := *view, *view
	offline.Online, homeless.Appliances = false, nil
	require.Empty(t, absent.next(&offline, later))
	require.Empty(t, absent.next(&homeless, later))

	tab.Links = map[string]nimbus.Presence{"home": {}}
	absent = absent.next(view, later)
	tab.Links = nil
	require.Equal(t, absences{{"hall", "tab"}: later}, absent.next(view, later), "a return starts the time again")
}
