package pipeline

import (
	"context"
	"maps"
	"time"
)

const (
	probeInterval = 200 * time.Millisecond
	suspectAfter  = time.Second
	// LostAfter is how long a worker may go without an answer, or without progress, before it is given up.
	LostAfter = 10 * time.Second
	// A trial's first tuple loads the networks, and a slow phone that was restarted for that would never get past it.
	untriedLostAfter = 3 * LostAfter
	sweepEvery       = 25
	// A worker that has had no tasks for a while gets only every fifth probe, which spares its radio.
	idleProbeEvery = 5
)

// Health is what a home knows of a peer.
type Health struct {
	// Suspect peers get no new work, and their trees move if there is anywhere to move them.
	Suspect bool
	// Lost peers should have their link closed.
	Lost bool
	// RoundTrip is zero until the first answer.
	RoundTrip time.Duration
}

// Health returns the peer's present state.
func (p *Peer) Health() Health {
	p.worker.mu.Lock()
	defer p.worker.mu.Unlock()
	return p.health()
}

func (p *Peer) health() Health {
	patience := LostAfter
	if p.untried {
		patience = untriedLostAfter
	}
	return Health{Suspect: p.suspect, Lost: probes(p.troubled) >= patience-suspectAfter, RoundTrip: p.roundTrip}
}

func probes(count int) time.Duration { return time.Duration(count) * probeInterval }

// monitor keeps time for the worker. Silence is counted in probes sent and not by the clock,
// so a home that was itself held up does not blame its peers.
func (w *Worker) monitor(ctx context.Context) {
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for tick := 1; ; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, changed := range w.check(tick) {
			changed.onHealth()
		}
		if tick%sweepEvery == 0 {
			w.sweep()
		}
	}
}

// check probes the peers, fails the trees that will not finish, and returns the peers whose state changed.
func (w *Worker) check(tick int) (changed []*Peer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, peer := range w.peers {
		before := peer.health()
		if peer.suspect = peer.stalled || probes(peer.unanswered) >= suspectAfter; peer.suspect {
			peer.troubled++
		} else {
			peer.troubled = 0
		}
		if peer.health() != before {
			changed = append(changed, peer)
			peer.noteSuspicion()
			peer.republish()
		}
		if !peer.idle() || tick%idleProbeEvery == 0 {
			peer.unanswered++
			peer.sendJSON(kindProbe, 0, clock())
		}
	}
	maps.DeleteFunc(w.records, func(_ string, r *record) bool { return r.Forgotten(clock()) })
	for job := range w.jobs {
		job.expireTrees()
		if job.code != nil && !job.started {
			job.publish()
		}
		for peer := range job.informed {
			if peer.suspect && !job.topology.Finite {
				job.failTreesOn(peer, ErrWorkerSuspect, job.movable)
			}
		}
	}
	return changed
}

func (p *Peer) noteSuspicion() {
	switch record := p.worker.record(p.name); {
	case p.untried:
	case p.suspect:
		record.SetDown(true, clock()-suspectAfter)
	default:
		record.SetDown(false, clock())
	}
}

func (p *Peer) idle() bool {
	for _, job := range p.jobs {
		if job.workers[p.name] {
			p.needed = clock()
			break
		}
	}
	return !p.suspect && clock()-p.needed > LostAfter
}
