package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Guest is the inside of an instance. It is the [pipeline.Sink] or [pipeline.Emitter] of its one task.
type Guest struct {
	builder *pipeline.Builder
	spout   pipeline.Spout
	bolt    pipeline.Bolt
	out     pipeline.Output

	reply   writer
	err     error
	now     time.Time
	targets map[string][]pipeline.Slot
	// lastHandle numbers held tuples and a spout's ids, which cannot leave the instance.
	lastHandle uint64
	ids        map[uint64]any
}

// NewGuest returns a guest for a topology's code.
func NewGuest(builder *pipeline.Builder) *Guest {
	g := &Guest{builder: builder, ids: map[uint64]any{}}
	g.out.Sink = guestSink{g}
	return g
}

// Handle answers a request, which it keeps. The reply is valid until the next one.
func (g *Guest) Handle(request []byte) (reply []byte) {
	g.reply, g.err = g.reply[:0], nil
	defer func() {
		if reason := recover(); reason != nil {
			g.err = fmt.Errorf("panic: %v", reason)
		}
		if g.err != nil {
			g.reply = g.reply[:0]
			g.reply.number(failed)
			g.reply.text(g.err.Error())
		}
		reply = g.reply
	}()
	for r := (&reader{rest: request}); r.more() && g.err == nil; {
		if err := errors.Join(g.handle(r), r.err); err != nil {
			g.err = err
		}
	}
	return nil
}

func (g *Guest) handle(r *reader) (err error) {
	switch r.number() {
	case describe:
		return g.describe()
	case openSpout:
		g.now = time.Unix(0, int64(r.number()))
		g.spout, err = open(r, func(task pipeline.Task) (pipeline.Spout, error) { return g.builder.OpenSpout(task, guestEmitter{g}) })
	case openBolt:
		g.bolt, err = open(r, g.builder.OpenBolt)
	case targets:
		g.targets = nil
		return json.Unmarshal(r.bytes(), &g.targets)
	case execute:
		return g.bolt.Execute(pipeline.Tuple{Component: r.text(), Stream: r.text(), Key: r.text(), Payload: r.bytes()}, &g.out)
	case tick:
		now := time.Unix(0, int64(r.number()))
		if bolt, ok := g.bolt.(pipeline.TickBolt); ok {
			return bolt.Tick(now, &g.out)
		}
	case finish:
		if bolt, ok := g.bolt.(pipeline.Finisher); ok {
			return bolt.Finish(&g.out)
		}
	case next:
		g.now = time.Unix(0, int64(r.number()))
		if err = g.spout.Next(); errors.Is(err, io.EOF) {
			g.reply.number(ended)
			return nil
		}
	case ack:
		g.spout.Ack(g.takeID(r.number()))
	case fail:
		g.spout.Fail(g.takeID(r.number()), errors.New(r.text()))
	default:
		return errMalformed
	}
	return err
}

func (g *Guest) describe() error {
	topology, err := g.builder.Build()
	if err != nil {
		return err
	}
	text, err := json.Marshal(topology)
	g.reply.number(described)
	g.reply.number(Version)
	g.reply.bytes(text)
	return err
}

func open[T any](r *reader, factory func(pipeline.Task) (T, error)) (component T, err error) {
	var task pipeline.Task
	if err := json.Unmarshal(r.bytes(), &task); err != nil {
		return component, err
	}
	return factory(task)
}

func (g *Guest) takeID(handle uint64) any {
	defer delete(g.ids, handle)
	return g.ids[handle]
}

// send takes zero as the handle of a message that is unanchored.
func (g *Guest) send(handle uint64, message pipeline.Message) {
	payload, err := pipeline.Encode(message.Payload)
	if err != nil {
		g.err = err
	}
	if message.Unanchored {
		handle = 0
	}
	g.reply.number(sent)
	g.reply.number(handle)
	g.reply.text(message.Stream)
	g.reply.text(message.Key)
	g.reply.text(message.To.Worker)
	g.reply.number(uint64(message.To.Executor))
	g.reply.bytes(payload)
}

// Targets is as for a [pipeline.Emitter].
func (g *Guest) Targets() map[string][]pipeline.Slot { return g.targets }

type guestSink struct{ *Guest }

func (g guestSink) Send(message pipeline.Message) { g.send(1, message) }
func (g guestSink) Fail()                         { g.reply.number(refused) }

func (g guestSink) Hold() pipeline.Anchor {
	g.lastHandle++
	g.reply.number(held)
	g.reply.number(g.lastHandle)
	return pipeline.Anchor(g.lastHandle)
}

func (g guestSink) Resume(anchors ...pipeline.Anchor) {
	g.reply.number(resumed)
	g.reply.number(uint64(len(anchors)))
	for _, anchor := range anchors {
		g.reply.number(uint64(anchor))
	}
}

type guestEmitter struct{ *Guest }

func (g guestEmitter) Now() time.Time       { return g.now }
func (g guestEmitter) Emit(id, payload any) { g.Send(id, pipeline.Message{Payload: payload}) }

func (g guestEmitter) Send(id any, message pipeline.Message) {
	if g.lastHandle++; !message.Unanchored {
		g.ids[g.lastHandle] = id
	}
	g.send(g.lastHandle, message)
}
