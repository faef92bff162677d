package pipeline

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"
)

// Link carries messages to one other worker, whole and in order.
type Link interface {
	// Send queues the message that head and body make together. It keeps neither, and never waits.
	// A link that refuses a message must close, for the messages after it would make no sense.
	Send(head, body []byte) error
}

// Peer is another worker, at the far end of a link. The link's owner passes on what arrives to Receive,
// and calls Close when the link ends.
type Peer struct {
	worker *Worker
	name   string
	link   Link
	// isHome is true if the far end is the home and this worker serves it.
	isHome bool

	sending sync.Mutex
	head    []byte

	// worker.mu guards the rest.
	jobs              map[uint64]*Job
	untried, draining bool
	// needed is the clock when it last had tasks.
	needed        time.Duration
	suspect       bool
	stalled       bool
	unanswered    int
	troubled      int
	roundTrip     time.Duration
	reservedUntil time.Time
	onHealth      func()
}

// Attach gives a home a worker to put tasks on, under the name that assignments use for it.
// onHealth is called, and must not block, when the peer's [Peer.Health] changes state.
func (w *Worker) Attach(name string, link Link, onHealth func()) *Peer {
	peer := w.AttachUntried(name, link, onHealth)
	peer.Pass(0)
	return peer
}

// AttachUntried is Attach for a worker that gets only the tuples of an [Assignment.Trial] until [Peer.Pass].
func (w *Worker) AttachUntried(name string, link Link, onHealth func()) *Peer {
	peer := &Peer{worker: w, name: name, link: link, jobs: map[uint64]*Job{}, untried: true, onHealth: onHealth}
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier := w.peers[name]; earlier != nil {
		earlier.detach(ErrWorkerLost)
	}
	w.peers[name] = peer
	for job := range w.jobs {
		if job.homePeer == nil {
			job.inform(peer)
		}
	}
	return peer
}

// Pass ends a peer's trial, with the speed that one of its executors showed, or zero if that is not known.
func (p *Peer) Pass(speed float64) {
	p.worker.mu.Lock()
	defer p.worker.mu.Unlock()
	record := p.worker.record(p.name)
	record.Calibrate(speed)
	record.SetDown(false, clock())
	p.untried = false
	p.republish()
}

// Serve lets the home at the far end of a link run tasks on this worker.
func (w *Worker) Serve(link Link) *Peer {
	return &Peer{worker: w, link: link, isHome: true, jobs: map[uint64]*Job{}}
}

// Drain gives the peer no new work, and returns when it has finished what it has, or ctx ends.
func (p *Peer) Drain(ctx context.Context) {
	const poll = 10 * time.Millisecond
	p.worker.mu.Lock()
	p.draining = true
	p.republish()
	p.worker.mu.Unlock()
	for ctx.Err() == nil && p.hasTrees() {
		time.Sleep(poll)
	}
}

func (p *Peer) hasTrees() bool {
	p.worker.mu.Lock()
	defer p.worker.mu.Unlock()
	for _, job := range p.jobs {
		for _, tree := range job.trees {
			if slices.Contains(tree.peers, p) {
				return true
			}
		}
	}
	return false
}

// fit reports whether it can be given a topology's tuples.
func (p *Peer) fit(trial bool) bool {
	return p != nil && !p.suspect && !p.draining && (!p.untried || trial)
}

// Close ends what depended on the peer: a home fails its trees with the cause, and a worker stops its jobs.
func (p *Peer) Close(cause error) {
	p.worker.mu.Lock()
	p.detach(cause)
	jobs := slices.Collect(maps.Values(p.jobs))
	clear(p.jobs)
	p.worker.mu.Unlock()
	for _, job := range jobs {
		job.Stop()
	}
}

func (p *Peer) detach(cause error) {
	if p.worker.peers[p.name] != p {
		return
	}
	delete(p.worker.peers, p.name)
	p.worker.record(p.name).SetDown(true, clock())
	for _, job := range p.jobs {
		delete(job.informed, p)
		job.failTreesOn(p, cause, func(*tree) bool { return true })
		if job.workers[p.name] {
			job.disturb(cause)
		}
	}
	p.republish()
	clear(p.jobs)
}

// send reports whether the link took the message.
func (p *Peer) send(appendHead func([]byte) []byte, body []byte) bool {
	p.sending.Lock()
	defer p.sending.Unlock()
	p.head = appendHead(p.head[:0])
	return p.link.Send(p.head, body) == nil
}

func (p *Peer) sendTuple(d delivery, payload []byte) bool {
	return p.send(func(head []byte) []byte { return appendTuple(appendHead(head, kindTuple, d.job.id), d) }, payload)
}

func (p *Peer) sendAck(job, anchor uint64, change progress) {
	p.send(func(head []byte) []byte { return appendAck(appendHead(head, kindAck, job), anchor, change) }, nil)
}

func (p *Peer) sendJSON(kind byte, job uint64, message any) {
	p.sendBody(kind, job, encodeJSON(message))
}

func (p *Peer) sendBody(kind byte, job uint64, body []byte) {
	p.send(func(head []byte) []byte { return appendHead(head, kind, job) }, body)
}

func encodeJSON(message any) []byte {
	body, err := json.Marshal(message)
	if err != nil {
		panic(err) // Messages hold only plain data, and a Config that Validate has checked.
	}
	return body
}
