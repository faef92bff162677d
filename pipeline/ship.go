package pipeline

import (
	"context"
	"encoding/json"
	"errors"
)

const (
	// MaxCode is the size of the largest code that a worker takes.
	MaxCode = 32 << 20
	// A worker asks for one chunk at a time, so that live tuples and heartbeats pass between them.
	codeChunk     = 64 << 10
	chunkHeadSize = 2 * 4
)

// Code is a topology's own code, loaded on a worker.
type Code interface {
	Bolt(Task) (Bolt, error)
	Close()
}

// CodeLoader loads what a home has in [Registry.Code]. It may take its time.
type CodeLoader func(ctx context.Context, code []byte) (Code, error)

// readiness is how far a peer has got with a job's code.
type readiness int

const (
	loading readiness = iota
	ready
	unable
)

// download is a job's code on a worker. It is only ever in memory, and goes with the job.
type download struct {
	ctx      context.Context
	discard  context.CancelFunc
	received []byte
	// loaded closes when code or err has been set.
	loaded chan struct{}
	code   Code
	err    error
}

func (j *Job) startDownload() {
	j.download = &download{loaded: make(chan struct{})}
	j.download.ctx, j.download.discard = context.WithCancel(context.Background())
	j.homePeer.sendJSON(kindWantCode, j.id, 0)
}

func (p *Peer) sendCode(job *Job, request []byte) error {
	var offset int
	if err := json.Unmarshal(request, &offset); err != nil || offset < 0 || offset > len(job.code) {
		return errMalformed
	}
	p.send(func(head []byte) []byte {
		return order.AppendUint32(order.AppendUint32(appendHead(head, kindCode, job.id), uint32(offset)), uint32(len(job.code)))
	}, job.code[offset:min(offset+codeChunk, len(job.code))])
	return nil
}

// receiveCode passes over a chunk that another shard asked for.
func (j *Job) receiveCode(body []byte) error {
	d := j.download
	if d == nil || len(body) <= chunkHeadSize || order.Uint32(body[4:]) > MaxCode {
		return errMalformed
	}
	offset, total := int(order.Uint32(body)), int(order.Uint32(body[4:]))
	if offset != len(d.received) || offset >= total {
		return nil
	}
	if d.received = append(d.received, body[chunkHeadSize:]...); len(d.received) < total {
		j.homePeer.sendJSON(kindWantCode, j.id, len(d.received))
	} else {
		go j.loadCode()
	}
	return nil
}

func (j *Job) loadCode() {
	d := j.download
	d.err = errors.New("this node cannot run shipped code")
	if load := j.worker.LoadCode; load != nil {
		d.code, d.err = load(d.ctx, d.received)
	}
	close(d.loaded)
	if d.err != nil {
		j.homePeer.sendJSON(kindLoaded, j.id, d.err.Error())
		return
	}
	j.homePeer.sendJSON(kindLoaded, j.id, "")
	context.AfterFunc(d.ctx, d.code.Close)
}

// bolt waits only on a shard that is a little behind the one that told the home.
func (d *download) bolt(task Task) (Bolt, error) {
	select {
	case <-d.loaded:
	case <-d.ctx.Done():
		return nil, d.ctx.Err()
	}
	if d.err != nil {
		return nil, d.err
	}
	return d.code.Bolt(task)
}

func (p *Peer) receiveLoaded(job *Job, body []byte) error {
	var failure string
	if err := json.Unmarshal(body, &failure); err != nil {
		return err
	}
	state := ready
	if failure != "" {
		state = unable
		job.tell(&TaskError{Component: job.topology.Name, Worker: p.name, Message: failure})
	}
	p.worker.mu.Lock()
	defer p.worker.mu.Unlock()
	if _, informed := job.informed[p]; informed {
		job.informed[p] = state
		job.publish()
	}
	return nil
}
