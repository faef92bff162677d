package appliance

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node"
)

// longestAbsence outlasts a call or a walk out of range, after which a guest's approval should still stand.
const longestAbsence = 30 * time.Minute

type memberID struct{ cluster, node string }

// absences says since when each browser has had no link.
type absences map[memberID]time.Time

// next returns the absences that a view shows. A closed tab cannot say goodbye, whereas a native node that is lost is a fault.
func (before absences) next(view *nimbus.View, now time.Time) absences {
	after := absences{}
	for _, cluster := range view.Clusters {
		// An appliance that is cut off from the store may still be serving its nodes.
		if !view.Online || slices.ContainsFunc(cluster.Topologies, func(t *nimbus.TopologyView) bool {
			_, running := view.Appliance(t.Placement.Home)
			return !running
		}) {
			continue
		}
		for _, member := range cluster.Nodes {
			if member.Kind != node.Browser || len(member.Links) > 0 {
				continue
			}
			id := memberID{cluster.ID, member.ID}
			after[id] = now
			if since, wasAbsent := before[id]; wasAbsent {
				after[id] = since
			}
		}
	}
	return after
}

// forgetClosedTabs treats a browser that stays away as one that has left.
func (a *Appliance) forgetClosedTabs(ctx context.Context) {
	var absent absences
	every(ctx, 10*time.Second, func() {
		absent = absent.next(a.view(), time.Now())
		for id, since := range absent {
			if time.Since(since) > longestAbsence {
				a.forget(id)
			}
		}
	})
}

// forget drops a node that has left, unless the operator has decided something about it.
func (a *Appliance) forget(id memberID) {
	ctx, cancel := context.WithTimeout(a.ctx, storeTimeout)
	defer cancel()
	if err := a.directory.Leave(ctx, id.cluster, id.node); err != nil {
		slog.Warn("a node that left will be listed as lost", "node", id.node, "cause", err)
	}
}
