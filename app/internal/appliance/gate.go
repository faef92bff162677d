package appliance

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
