package pipeline

import (
	"encoding/json"
	"fmt"
	"time"
)

// Receive takes one message from the link, keeps it, and never waits. Calls come from one goroutine.
// After an error the link should be closed.
func (p *Peer) Receive(message []byte) error {
	if len(message) < messageHeadSize {
		return errMalformed
	}
	kind, id, body := message[0], order.Uint64(message[1:]), message[messageHeadSize:]
	job := p.heard(id)
	switch {
	case kind == kindAssign && p.isHome:
		return p.receiveAssignment(id, job, body)
	case kind == kindProbe && p.isHome:
		return p.answerProbe(body)
	case kind == kindReport && !p.isHome:
		return p.receiveReport(body)
	case job == nil:
		return nil // It has stopped, and this was already on its way.
	case kind == kindTuple:
		return p.receiveTuple(job, body)
	case kind == kindAck && !p.isHome:
		anchor, change, err := parseAck(body)
		job.acknowledge(anchor, change)
		return err
	case kind == kindFail && !p.isHome:
		return p.receiveFailure(job, body)
	case kind == kindJoin && !p.isHome:
		return p.receiveJoin(job, body)
	case kind == kindWantCode && !p.isHome:
		return p.sendCode(job, body)
	case kind == kindCode && p.isHome:
		return job.receiveCode(body)
	case kind == kindLoaded && !p.isHome:
		return p.receiveLoaded(job, body)
	case kind == kindStop && p.isHome:
		p.worker.mu.Lock()
		delete(p.jobs, id)
		p.worker.mu.Unlock()
		job.Stop()
		return nil
	default:
		return fmt.Errorf("%w: kind %d is not expected", errMalformed, kind)
	}
}

// heard notes a sign of life, and returns the job with this id if the peer has a part in it.
func (p *Peer) heard(id uint64) *Job {
	p.worker.mu.Lock()
	defer p.worker.mu.Unlock()
	p.unanswered = 0
	return p.jobs[id]
}

func (p *Peer) receiveTuple(job *Job, body []byte) error {
	d, err := parseTuple(job, body)
	if err != nil {
		return err
	}
	if p.isHome {
		d.from = job.homeName
		if d.slot.Worker != p.worker.name {
			return fmt.Errorf("%w: a tuple for another worker", errMalformed)
		}
	} else {
		d.from = p.name
		if d.edge.isControl() || job.topology.Components[d.edge.from].Home {
			return fmt.Errorf("%w: a tuple from %s, which runs here", errMalformed, d.edge.From)
		}
	}
	return job.send(d)
}

func (p *Peer) receiveFailure(job *Job, body []byte) error {
	var failure failMessage
	if err := json.Unmarshal(body, &failure); err != nil {
		return err
	}
	cause := ErrDropped
	if failure.Refused {
		cause = ErrRefused
	} else if failure.Error != nil {
		failure.Error.Worker, cause = p.name, failure.Error
	}
	job.fail(failure.Anchor, cause)
	return nil
}

func (p *Peer) receiveJoin(job *Job, body []byte) error {
	var message joinMessage
	if err := json.Unmarshal(body, &message); err != nil {
		return err
	}
	job.join(message, p)
	return nil
}

func (p *Peer) receiveAssignment(id uint64, job *Job, body []byte) error {
	var message assignMessage
	if err := json.Unmarshal(body, &message); err != nil {
		return err
	}
	if job == nil {
		if err := message.Topology.Validate(); err != nil {
			return err
		}
		job = newJob(p.worker, id, message.Topology, message.Home, p)
		if message.Topology.Code != "" {
			job.startDownload()
		}
		p.worker.mu.Lock()
		p.jobs[id], p.worker.jobs[job] = job, struct{}{}
		p.worker.mu.Unlock()
	}
	job.plan.Store(job.newPlan(message.Assignment))
	p.worker.sweep()
	return nil
}

func (p *Peer) answerProbe(body []byte) error {
	report := reportMessage{Tasks: map[uint64][]TaskStats{}}
	if err := json.Unmarshal(body, &report.Probe); err != nil {
		return err
	}
	for _, executor := range p.worker.executors {
		report.Stalled = report.Stalled || executor.stalled()
	}
	p.worker.mu.Lock()
	for id, job := range p.jobs {
		if tasks := job.ledger.take(job); len(tasks) > 0 {
			report.Tasks[id] = tasks
		}
	}
	p.worker.mu.Unlock()
	p.sendJSON(kindReport, 0, report)
	return nil
}

func (p *Peer) receiveReport(body []byte) error {
	var report reportMessage
	if err := json.Unmarshal(body, &report); err != nil {
		return err
	}
	p.worker.mu.Lock()
	defer p.worker.mu.Unlock()
	p.stalled, p.roundTrip = report.Stalled, max(clock()-report.Probe, time.Nanosecond)
	for id, tasks := range report.Tasks {
		for _, stats := range tasks {
			if job := p.jobs[id]; job != nil && stats.Slot.Worker == p.name {
				job.ledger.add(job, stats)
			}
		}
	}
	return nil
}
