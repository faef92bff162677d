package admin

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (p *page) graphs(graphs []api.Graph) {
	list(p, graphs, `There are no topologies. Start one with "mobilestorm topology new".`,
		row{"TOPOLOGY", "CLUSTER", "KIND", "STATE", "TASKS", "EMITTED/S", "ERRORS"}, func(g api.Graph) row {
			var total api.GraphComponent
			for _, c := range g.Components {
				total.Tasks, total.Errors = total.Tasks+c.Tasks, total.Errors+c.Errors
				if c.Spout {
					total.Emitted += c.Emitted
				}
			}
			return row{g.Name, g.Cluster, string(g.Kind), string(g.State), strconv.Itoa(total.Tasks), rate(total.Emitted), fmt.Sprint(total.Errors)}
		})
}

func (p *page) graph(g api.Graph) {
	p.facts(row{"Topology", g.Name}, row{"Cluster", g.Cluster}, row{"Kind", string(g.Kind)}, row{"State", string(g.State)},
		row{"Error", g.Error}, row{"Code", g.Code})
	p.gap()
	list(p, g.Components, "It has no components.",
		row{"COMPONENT", "TASKS", "IN/S", "OUT/S", "LATENCY", "CAPACITY", "ERRORS", "REPLAYS", "NODES"}, componentRow)
	p.gap()
	list(p, g.Edges, "It has no streams.", row{"FROM", "STREAM", "TO", "GROUPING", "TUPLES/S"}, func(e api.GraphEdge) row {
		return row{e.From, cmp.Or(e.Stream, "default"), e.To, e.Grouping, rate(e.Rate)}
	})
	for _, c := range g.Components {
		if c.LastError != nil {
			p.gap()
			p.linef("%s %s", clock(c.LastError.Time), lastError(c))
		}
	}
}

func componentRow(c api.GraphComponent) row {
	nodes := cmp.Or(strings.Join(c.Nodes, ", "), absent)
	if c.Home {
		nodes = "(home)"
	}
	return row{
		c.Name, strconv.Itoa(c.Tasks), rate(c.Received), rate(c.Emitted), fmt.Sprintf("%.2f ms", c.LatencyMS),
		fmt.Sprintf("%.0f%%", 100*c.Capacity), fmt.Sprint(c.Errors), fmt.Sprint(c.Replays), nodes,
	}
}

func lastError(c api.GraphComponent) string {
	return fmt.Sprintf("%s failed on %s: %s", c.Name, cmp.Or(c.LastError.Node, "the appliance"), c.LastError.Message)
}
