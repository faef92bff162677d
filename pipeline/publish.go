package pipeline

import (
	"bytes"
	"cmp"
	"time"
)

// startPatience is how long a job that could start waits for further workers to load its code.
const startPatience = 15 * time.Second

// Reassign moves tasks without a pause. A task that loses its slot first finishes the groups it has.
func (j *Job) Reassign(assignment Assignment) {
	workers := assignment.Workers()
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	j.wanted, j.workers = assignment, workers
	j.publish()
}

// publish turns the wanted assignment into the plan that tuples follow, and tells the peers. It needs worker.mu,
// which routing takes too, so no tuple can overtake the news.
//
// Workers route shipped code's tuples to each other, and only the home knows which of them are fit for that,
// so the plan leaves out the rest. A finite run keeps the plan that it started with.
func (j *Job) publish() {
	w, assignment := j.worker, j.wanted
	if j.topology.Finite && j.started {
		assignment.Slots = j.plan.Load().Slots
		j.workers = assignment.Workers()
	} else if j.code != nil {
		assignment = assignment.only(func(name string) bool {
			peer := w.peers[name]
			return peer.fit(false) && j.informed[peer] == ready
		})
	}
	plan := j.newPlan(assignment)
	j.plan.Store(plan)
	before := j.news
	j.news = encodeJSON(assignMessage{j.homeName, j.topology, assignment})
	for _, peer := range w.peers {
		if _, informed := j.informed[peer]; !informed || !bytes.Equal(before, j.news) {
			j.inform(peer)
		}
	}
	if plan.complete {
		j.couldStart = cmp.Or(j.couldStart, clock())
		j.started = j.started || !j.awaitsLoading() || clock()-j.couldStart > startPatience
	}
	w.sweep()
	j.wake()
}

// mayStart keeps a user's spout from being made before there is anywhere for its tuples to go.
func (j *Job) mayStart(component int) bool {
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	return j.started || !j.topology.Components[component].IsUsers()
}

// awaitsLoading keeps keys from moving as soon as they have a place.
func (j *Job) awaitsLoading() bool {
	for peer, state := range j.informed {
		if j.code != nil && state == loading && j.workers[peer.name] {
			return true
		}
	}
	return false
}

// inform sends the topology and its plan to a peer that has or had tasks in it.
func (j *Job) inform(peer *Peer) {
	if state, informed := j.informed[peer]; informed || j.workers[peer.name] {
		j.informed[peer], peer.jobs[j.id] = state, j
		peer.sendBody(kindAssign, j.id, j.news)
	}
}

// republish follows a change in a peer's fitness.
func (p *Peer) republish() {
	for _, job := range p.jobs {
		if job.code != nil {
			job.publish()
		}
		job.wake()
	}
}

// Assignment returns the tasks that tuples go to now.
func (j *Job) Assignment() Assignment { return j.plan.Load().Assignment }

func (j *Job) sharesWorkerWith(other *Job) bool {
	for worker := range j.workers {
		if other.workers[worker] {
			return true
		}
	}
	return false
}
