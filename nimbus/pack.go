package nimbus

import (
	"slices"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// standby is the load of a topology with nothing to do, which keeps nodes ready for when it has.
const standby = 1e-6

// demand is the load of the topologies that the same nodes can carry.
type demand struct {
	Load
	site, home string
	private    bool
}

// packNodes chooses the fewest of the working nodes that carry the load.
func packNodes(cluster *ClusterView, candidates []*candidate, placements map[string]Placement) []*candidate {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !c.working || c.Speed == 0 })
	offers := make([]schedule.Candidate, len(candidates))
	for i, c := range candidates {
		offers[i] = schedule.Candidate{Capacity: c.Speed * float64(c.Executors), Mains: !c.OnBattery, Charge: c.Charge, Busy: c.wasBusy}
	}
	var needs []schedule.Need
	for _, d := range demands(cluster, placements) {
		needs = append(needs, d.need(candidates))
	}
	chosen := schedule.Pack(offers, needs)

	var packed []*candidate
	for i, c := range candidates {
		// Finishing a job sooner on mains power costs nobody's battery.
		helpsJob := !c.OnBattery && slices.ContainsFunc(cluster.Jobs, func(job *TopologyView) bool {
			return c.canRun(placements[job.Name].Home, job.Private, job.Load.Codec)
		})
		if chosen[i] || helpsJob {
			packed = append(packed, c)
		}
	}
	return packed
}

// demands lists each site's load by the nodes that may carry it, and then as a whole.
func demands(cluster *ClusterView, placements map[string]Placement) []demand {
	var parts, wholes []demand
	add := func(list []demand, d demand) []demand {
		i := slices.IndexFunc(list, func(o demand) bool { return o.site == d.site && o.private == d.private && o.Codec == d.Codec })
		if i < 0 {
			return append(list, d)
		}
		list[i].Rate, list[i].Slowest = list[i].Rate+d.Rate, max(list[i].Slowest, d.Slowest)
		return list
	}
	for _, topology := range cluster.All() {
		if placement := placements[topology.Name]; !topology.Paused {
			d := demand{topology.Load, placement.Site, placement.Home, topology.Private}
			d.Rate = max(d.Rate, standby)
			parts = add(parts, d)
			d.private, d.Codec = false, ""
			wholes = add(wholes, d)
		}
	}
	return append(parts, wholes...)
}

// need passes over nodes that are too slow for the deadlines, unless all are.
func (d demand) need(candidates []*candidate) schedule.Need {
	able, quick := make([]bool, len(candidates)), make([]bool, len(candidates))
	for i, c := range candidates {
		able[i] = c.canRun(d.home, d.private, d.Codec)
		quick[i] = able[i] && c.Speed >= d.Slowest
	}
	if slices.Contains(quick, true) {
		able = quick
	}
	return schedule.Need{Load: d.Rate, Can: func(i int) bool { return able[i] }}
}
