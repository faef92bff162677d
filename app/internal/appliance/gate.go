package appliance

import "slices"

// gate decides whether a worker may be sent a camera's video. It reads the store as it is now,
// because an assignment lags behind the operator's decisions.
func (a *Appliance) gate(clusterID, camera string) func(worker, codec string) bool {
	return func(worker, codec string) bool {
		view := a.view()
		cluster, topology := view.Cluster(clusterID), view.Topology(camera)
		if cluster == nil || topology == nil {
			return false
		}
		member := cluster.Node(worker)
		if member == nil || member.Removed || member.AwaitsApproval || topology.Private && !member.Trusted {
			return false
		}
		return len(member.Codecs) == 0 || slices.Contains(member.Codecs, codec)
	}
}
