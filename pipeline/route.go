package pipeline

import (
	"slices"
	"time"
)

// route is the way that a tuple, or a whole group, takes along one edge.
type route struct {
	edge  *edge
	slot  Slot
	group uint64
	// opened is set once the group's first tuple has gone.
	opened bool
}

// delivery is a tuple on its way to a task.
type delivery struct {
	job  *Job
	edge *edge
	slot Slot
	// from is the worker that it arrived from.
	from   string
	anchor uint64
	id     uint64
	group  uint64
	mark   Mark
	// opens marks a group's first tuple, so that a task can tell a new group from the rest of a lost one.
	opens bool
	// due is the clock by which it should be done, and zero if it has no deadline.
	due     time.Duration
	key     string
	size    int
	payload any
}

func (r *route) next(job *Job, anchor uint64, mark Mark, payload any) delivery {
	d := delivery{
		job: job, edge: r.edge, slot: r.slot, from: job.worker.name, anchor: anchor, id: newID(),
		group: r.group, mark: mark, opens: !r.opened, size: sizeOf(payload), payload: payload,
	}
	r.opened = true
	return d
}

// healthyOf returns the slots themselves if all are healthy.
func (j *Job) healthyOf(slots []Slot) []Slot {
	unhealthy := func(s Slot) bool { return !j.healthy(s) }
	if !slices.ContainsFunc(slots, unhealthy) {
		return slots
	}
	return slices.DeleteFunc(slices.Clone(slots), unhealthy)
}

// healthy reports whether a slot can take new work. Only the home knows, and it holds worker.mu to ask.
func (j *Job) healthy(slot Slot) bool {
	if j.homePeer != nil || slot.Worker == j.homeName {
		return true
	}
	peer := j.worker.peers[slot.Worker]
	return peer.fit(j.plan.Load().Trial) && (peer.reservedUntil.IsZero() || time.Now().After(peer.reservedUntil))
}

// send hands a tuple to its task's queue or to a link, and never waits. It takes over the payload.
// An error means that the payload cannot be sent at all; a tuple that is lost fails its tree.
func (j *Job) send(d delivery) error {
	if d.slot.Worker == j.worker.name && !j.worker.leavesToOtherShard(d.slot.Executor) {
		if j.topology.Components[d.edge.to].IsUsers() {
			d.due = forever // A flood of users' tuples must not hold up a camera's.
		}
		if executor := j.executorFor(d); executor == nil || !executor.inbox.push(d) {
			release(d.payload)
			j.drop(d)
		}
		return nil
	}
	defer release(d.payload)
	payload, err := Encode(d.payload)
	if err != nil {
		return err
	}
	peer := j.homePeer
	if peer == nil {
		peer = j.peerFor(d)
	}
	if (peer == nil || !peer.sendTuple(d, payload)) && d.mark != Abort {
		j.fail(d.anchor, ErrWorkerLost)
	}
	return nil
}

func (j *Job) drop(d delivery) {
	if d.mark != Abort {
		j.fail(d.anchor, ErrDropped)
	}
}

func (j *Job) executorFor(d delivery) *executor {
	if j.topology.Components[d.edge.to].Home {
		return j.homeExecutors[d.edge.to]
	}
	if d.slot.Executor < 0 || d.slot.Executor >= len(j.worker.executors) {
		return nil
	}
	return j.worker.executors[d.slot.Executor]
}

// peerFor finds the link to a tuple's worker, and notes that its tree now depends on that worker.
func (j *Job) peerFor(d delivery) *Peer {
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	peer := j.worker.peers[d.slot.Worker]
	if _, informed := j.informed[peer]; !informed {
		return nil
	}
	if tree := j.trees[d.anchor]; tree != nil && !slices.Contains(tree.peers, peer) {
		tree.peers = append(tree.peers, peer)
	}
	return peer
}

// abort tells the tasks that have part of a group to forget it.
func (j *Job) abort(anchor uint64, routes []route) {
	for i := range routes {
		if routes[i].opened {
			_ = j.send(routes[i].next(j, anchor, Abort, nil)) // A mark has no payload to refuse.
		}
	}
}
