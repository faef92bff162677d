package pipeline

import "time"

// Message is a payload with where it should go.
type Message struct {
	// Stream is [DefaultStream] unless it names another.
	Stream string
	// Key is for [Fields] grouping, and arrives as [Tuple.Key].
	Key string
	// To is for [Direct] grouping, and is one of the stream's Targets.
	To Slot
	// Unanchored means that nobody is told if it is lost.
	Unanchored bool
	// Payload is a string, a []byte or an [encoding.BinaryMarshaler], or anything if it never crosses a link.
	Payload any
}

// Emitter is where a user's spout emits.
type Emitter interface {
	// Emit sends a payload on the default stream. Ack or Fail follows with the id.
	Emit(id, payload any)
	// Send is Emit for any message. Nothing follows one that is unanchored.
	Send(id any, message Message)
	// Targets lists, by stream, the tasks of the bolt that subscribes by [Direct].
	Targets() map[string][]Slot
	// Now is the only clock that shipped code has.
	Now() time.Time
}

// Anchor stands for a tuple that a bolt holds.
type Anchor uint64

// Output is where a bolt emits. It is valid during one call.
type Output struct{ Sink }

// Sink is the runtime behind an [Output].
type Sink interface {
	// Send emits a message, anchored to the tuples in hand: if it is lost, they fail.
	Send(Message)
	// Hold keeps the tuple in hand from being acknowledged until a later call resumes it.
	// It fails if the task ends first, or at the topology's timeout.
	Hold() Anchor
	// Resume takes held tuples in hand again. What is sent afterwards is anchored to all of them,
	// and they are acknowledged or failed with this call.
	Resume(...Anchor)
	// Fail fails the tuples in hand. Unlike an error, it is not reported and keeps the bolt.
	Fail()
	// Targets is as for an [Emitter].
	Targets() map[string][]Slot
}

// Emit sends a payload on the default stream.
func (o *Output) Emit(payload any) { o.Send(Message{Payload: payload}) }
