package appliance

import "github.com/mobilestorm/mobilestorm/node"

// gate decides whether a worker may be sent the video of a camera or job. It reads the store as it is now,
// because an assignment lags behind the operator's decisions.
func (a *Appliance) gate(clusterID, name string) func(worker, codec string) bool {
	return func(worker, codec string) bool {
		view := a.view()
		cluster, topology := view.Cluster(clusterID), view.Any(name)
		if cluster == nil || topology == nil {
			return false
		}
		member := cluster.Node(worker)
		return member != nil && !member.Removed && !member.AwaitsApproval && (member.Trusted || !topology.Private) && member.Decodes(codec)
	}
}

// steady decides whether a worker suits a feed that cannot be cut. A browser loses its decoder when its
// tab is hidden, so it does only where the camera has no native node.
func (a *Appliance) steady(clusterID, name string) func(worker, codec string) bool {
	allows := a.gate(clusterID, name)
	return func(worker, codec string) bool {
		view := a.view()
		cluster, topology := view.Cluster(clusterID), view.Any(name)
		if cluster == nil || topology == nil {
			return false
		}
		native := func(id string) bool {
			member := cluster.Node(id)
			return member != nil && member.Kind == node.Native
		}
		if native(worker) {
			return true
		}
		for other := range topology.Assignment().Workers() {
			if native(other) && allows(other, codec) {
				return false
			}
		}
		return true
	}
}
