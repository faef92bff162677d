package pipeline

// joinMessage starts a tree on behalf of several others.
type joinMessage struct {
	Anchor uint64 `json:"anchor"`
	// Root is the id of its first tuple, which is the bolt's call.
	Root    uint64   `json:"root"`
	Parents []parent `json:"parents"`
}

// parent is a held tuple, by its tree and its token in that.
type parent struct{ Anchor, Token uint64 }

// join tells the home of a joined tree. from is the peer that it came from, if any.
func (j *Job) join(message joinMessage, from *Peer) {
	if j.homePeer != nil {
		j.homePeer.sendJSON(kindJoin, j.id, message)
		return
	}
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	joined := &tree{anchor: message.Anchor, sealed: true, moved: clock(), progress: progress{xor: message.Root, tuples: 1}}
	for _, p := range message.Parents {
		if tree := j.trees[p.Anchor]; tree != nil {
			joined.spout, joined.parents = tree.spout, append(joined.parents, p)
		}
	}
	if joined.spout == nil || j.trees[joined.anchor] != nil {
		return
	}
	if from != nil {
		joined.peers = append(joined.peers, from)
	}
	j.trees[joined.anchor] = joined
	joined.spout.open++
	joined.spout.pending.merge(joined.progress)
}

func (j *Job) settleParents(joined *tree, cause error) {
	for _, p := range joined.parents {
		if tree := j.trees[p.Anchor]; tree != nil && cause != nil {
			j.settle(tree, cause)
		} else if tree != nil {
			j.advance(tree, progress{xor: p.Token, tuples: -1})
		}
	}
}
