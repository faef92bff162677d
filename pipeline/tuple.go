package pipeline

import (
	"encoding"
	"fmt"
)

// Mark tells data from the tuple that closes a group.
type Mark uint8

const (
	// Data is an ordinary tuple.
	Data Mark = iota
	// End follows the last tuple of a group. What the bolt emits now still belongs to the group.
	End
	// Abort says that the group was given up. What the bolt emits now is dropped.
	Abort
)

// Tuple is one message from a spout or bolt to a bolt.
type Tuple struct {
	// Component and Stream say who emitted it.
	Component, Stream string
	// Worker is the worker that it arrived from, which is this one if it crossed no link.
	Worker string
	// Anchor identifies the tree that it belongs to, and is zero if no spout waits for it.
	Anchor uint64
	// Group is zero or the key that it shares with the rest of its group. A group goes to one task, in
	// order, and closes with a mark. What a bolt emits for a group forms a group in its turn.
	Group uint64
	Mark  Mark
	Key   string
	// Payload is the emitted value itself, or its bytes if it crossed a link or left a sandbox.
	// [Tuple.Text] and [Decode] take either.
	Payload any
}

// Text returns a payload that was emitted as a string or as bytes, and "" for any other.
func (t Tuple) Text() string {
	if bytes, ok := t.Payload.([]byte); ok {
		return string(bytes)
	}
	text, _ := t.Payload.(string)
	return text
}

// Counted is a payload with owners. Emitting it hands one share to the runtime, which releases that
// on every path. A bolt that keeps it after Execute retains it.
type Counted interface {
	Retain()
	Release()
}

// Sized is a payload that knows its size in bytes, which counts toward flow control.
type Sized interface {
	Size() int
}

// Decode returns the payload of a tuple that was emitted as a *T, whether or not it crossed a link.
func Decode[T any, P interface {
	*T
	encoding.BinaryUnmarshaler
}](tuple Tuple) (*T, error) {
	switch payload := tuple.Payload.(type) {
	case *T:
		return payload, nil
	case []byte:
		value := new(T)
		return value, P(value).UnmarshalBinary(payload)
	default:
		return nil, fmt.Errorf("%s emitted a %T, not a %T", tuple.Component, payload, new(T))
	}
}

// Encode returns the bytes that stand for a payload outside its process.
func Encode(payload any) ([]byte, error) {
	switch payload := payload.(type) {
	case nil:
		return nil, nil
	case []byte:
		return payload, nil
	case string:
		return []byte(payload), nil
	case encoding.BinaryMarshaler:
		return payload.MarshalBinary()
	default:
		return nil, fmt.Errorf("a %T cannot be sent to another worker; emit a string, a []byte or an encoding.BinaryMarshaler", payload)
	}
}

func sizeOf(payload any) int {
	switch payload := payload.(type) {
	case []byte:
		return len(payload)
	case string:
		return len(payload)
	case Sized:
		return payload.Size()
	default:
		return 0
	}
}

func retain(payload any) {
	if counted, ok := payload.(Counted); ok {
		counted.Retain()
	}
}

func release(payload any) {
	if counted, ok := payload.(Counted); ok {
		counted.Release()
	}
}
