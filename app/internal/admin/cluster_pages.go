package admin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// recentGOPs is as many as leave the events on the screen. JSON has them all.
const recentGOPs = 20

func (p *page) clusters(clusters []api.Cluster) {
	list(p, clusters, `There are no clusters. Make one with "mobilestorm cluster create".`,
		row{"ID", "NAME", "SIZE", "BUSY", "FREE", "PAUSED", "LOST", "FPS", "LOAD"}, func(c api.Cluster) row {
			count := map[api.NodeState]int{}
			for _, node := range c.Nodes {
				count[node.State]++
			}
			return row{
				c.ID, cmp.Or(c.Name, absent), c.Size.String(),
				strconv.Itoa(count[api.NodeBusy]), strconv.Itoa(count[api.NodeFree]), strconv.Itoa(count[api.NodePaused]),
				strconv.Itoa(count[api.NodeLost]), rate(c.FPS), load(c.Load),
			}
		})
}

func (p *page) cluster(c api.Cluster) {
	newNodes := "start work at once"
	if c.RequireApproval {
		newNodes = "wait for approval"
	}
	p.facts(row{"Cluster", c.ID}, row{"Name", c.Name}, row{"Size", c.Size.String()}, row{"New nodes", newNodes},
		row{"Analysing", rate(c.FPS) + " fps"}, row{"Load", load(c.Load)}, row{"Advice", c.Load.Advice})
	p.gap()
	list(p, c.Nodes, "No node has joined yet.",
		row{"NODE", "ID", "KIND", "STATE", "DECODER", "EXECUTORS", "FPS", "CAPACITY", "CPU", "MEMORY", "BATTERY", "TEMP", "RTT"}, nodeRow)
	if reasons := reasonRows(c.Nodes); len(reasons) > 0 {
		p.gap()
		p.facts(reasons...)
	}
	if tasks := taskRows(c.Nodes); len(tasks) > 0 {
		p.gap()
		p.table(append([]row{{"NODE", "EXECUTOR", "CAMERA", "TASKS"}}, tasks...))
	}
	p.joinLink(c)
}

func load(l api.Load) string { return fmt.Sprintf("%.0f%%, %s", l.Percent, l.State) }

func nodeRow(n api.Node) row {
	kind, state := n.Kind, string(n.State)
	if n.Appliance {
		kind = "appliance"
	}
	if n.Suspect {
		state += ", suspect"
	}
	if !n.Approved {
		state += ", not approved"
	}
	if n.Trusted {
		state += ", trusted"
	}
	return row{
		n.Name, n.ID, kind, state, cmp.Or(n.Decoder, absent), strconv.Itoa(n.Executors), rate(n.FPS), reading(n.CapacityFPS, "%.0f fps"),
		reading(n.CPU, "%.0f%%"), reading(n.Memory, "%.0f%%"), reading(n.Battery, "%.0f%%"),
		reading(n.Temperature, "%.0f°C"), reading(n.RTTMS, "%.1f ms"),
	}
}

func reasonRows(nodes []api.Node) (rows []row) {
	for _, node := range nodes {
		if node.Reason != "" {
			rows = append(rows, row{node.Name, node.Reason})
		}
	}
	return rows
}

// taskRows has a row for each camera on each executor.
func taskRows(nodes []api.Node) []row {
	var rows []row
	for _, node := range nodes {
		var places []api.Task
		components := map[api.Task][]string{}
		for _, task := range node.Tasks {
			place := api.Task{Camera: task.Camera, Executor: task.Executor}
			if !slices.Contains(places, place) {
				places = append(places, place)
			}
			components[place] = append(components[place], task.Component)
		}
		for _, place := range places {
			rows = append(rows, row{node.Name, strconv.Itoa(place.Executor), place.Camera, strings.Join(components[place], ", ")})
		}
	}
	return rows
}

func (p *page) joinLink(c api.Cluster) {
	p.gap()
	p.linef(`Join link, for "mobilestorm node --join":`)
	p.linef("%s", c.JoinURL)
	p.qr(c.JoinURL)
}

func (p *page) activity(a api.Activity) {
	list(p, a.Events, "Nothing has happened yet.", row{"TIME", "EVENT", "MESSAGE"}, func(e api.Event) row {
		return row{clock(e.Time), string(e.Kind), e.Message}
	})
	p.gap()
	list(p, a.GOPs[max(0, len(a.GOPs)-recentGOPs):], "No video has been analysed yet.",
		row{"TIME", "CAMERA", "GOP", "FRAMES", "NODE", "ATTEMPTS"}, func(g api.GOP) row {
			return row{
				clock(g.Time), g.Camera, fmt.Sprint(g.Number), strconv.Itoa(g.Frames),
				cmp.Or(g.Node, "(skipped)"), strconv.Itoa(g.Attempts),
			}
		})
}
