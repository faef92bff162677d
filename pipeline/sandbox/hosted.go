package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

const maxEmitted = 16 << 20

// Flattener is a payload that has bytes for a sandbox on its own executor, though too many for a link.
type Flattener interface {
	Flatten() []byte
}

// hosted is the outside of an instance.
type hosted struct {
	instance Instance
	limit    time.Duration
	// request gathers what the next call will carry.
	request writer
	targets map[string][]pipeline.Slot
}

// action does one thing that the guest did.
type action func(kind uint64, r *reader) error

func (h *hosted) open(task pipeline.Task, act action) error {
	text, err := json.Marshal(task)
	if err == nil {
		h.request.bytes(text)
		err = h.call(StartLimit, act)
	}
	if err != nil {
		h.instance.Close()
	}
	return err
}

func (h *hosted) noteTargets(now map[string][]pipeline.Slot) {
	if !maps.EqualFunc(now, h.targets, slices.Equal) {
		text, _ := json.Marshal(now) // Slots are plain data.
		h.request.number(targets)
		h.request.bytes(text)
		h.targets = now
	}
}

func (h *hosted) call(limit time.Duration, act action) error {
	reply, err := h.instance.Call(h.request, limit)
	if h.request = h.request[:0]; len(reply) > maxEmitted {
		return fmt.Errorf("it emitted more than %d MB in one call", maxEmitted>>20)
	}
	for r := (&reader{rest: reply}); r.more() && err == nil; err = cmp.Or(r.err, err) {
		if kind := r.number(); kind == failed {
			err = errors.New(r.text())
		} else if act != nil {
			err = act(kind, r)
		}
	}
	return err
}

func (h *hosted) Close() error {
	h.instance.Close()
	return nil
}

func readMessage(r *reader) (handle uint64, message pipeline.Message) {
	handle = r.number()
	return handle, pipeline.Message{
		Unanchored: handle == 0, Stream: r.text(), Key: r.text(),
		To: pipeline.Slot{Worker: r.text(), Executor: int(r.number())}, Payload: r.bytes(),
	}
}

type hostedBolt struct {
	*hosted
	anchors map[uint64]pipeline.Anchor
}

func (b *hostedBolt) Execute(tuple pipeline.Tuple, out *pipeline.Output) error {
	if large, ok := tuple.Payload.(Flattener); ok {
		tuple.Payload = large.Flatten()
	}
	payload, err := pipeline.Encode(tuple.Payload)
	if err != nil {
		return err
	}
	b.begin(execute, out)
	b.request.text(tuple.Component)
	b.request.text(tuple.Stream)
	b.request.text(tuple.Key)
	b.request.bytes(payload)
	return b.run(out)
}

func (b *hostedBolt) Tick(now time.Time, out *pipeline.Output) error {
	b.begin(tick, out)
	b.request.number(uint64(now.UnixNano()))
	return b.run(out)
}

func (b *hostedBolt) Finish(out *pipeline.Output) error {
	b.begin(finish, out)
	return b.run(out)
}

func (b *hostedBolt) begin(request uint64, out *pipeline.Output) {
	b.noteTargets(out.Targets())
	b.request.number(request)
}

func (b *hostedBolt) run(out *pipeline.Output) error {
	return b.call(b.limit, func(kind uint64, r *reader) error {
		switch kind {
		case sent:
			_, message := readMessage(r)
			out.Send(message)
		case held:
			b.anchors[r.number()] = out.Hold()
		case resumed:
			var anchors []pipeline.Anchor
			for count := r.number(); count > 0 && r.err == nil; count-- {
				handle := r.number()
				anchors = append(anchors, b.anchors[handle])
				delete(b.anchors, handle)
			}
			out.Resume(anchors...)
		case refused:
			out.Fail()
		default:
			return errMalformed
		}
		return nil
	})
}

// hostedSpout passes on what became of its tuples with its next call, which saves a call for each.
type hostedSpout struct {
	*hosted
	out pipeline.Emitter
}

func (s *hostedSpout) Ack(id any) {
	s.request.number(ack)
	s.request.number(id.(uint64))
}

func (s *hostedSpout) Fail(id any, cause error) {
	s.request.number(fail)
	s.request.number(id.(uint64))
	s.request.text(cause.Error())
}

func (s *hostedSpout) Next() error {
	s.noteTargets(s.out.Targets())
	s.request.number(next)
	s.request.number(uint64(s.out.Now().UnixNano()))
	return s.call(s.limit, s.act)
}

func (s *hostedSpout) act(kind uint64, r *reader) error {
	switch kind {
	case sent:
		s.out.Send(readMessage(r))
		return nil
	case ended:
		return io.EOF
	default:
		return errMalformed
	}
}
