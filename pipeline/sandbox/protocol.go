// Package sandbox runs users' spouts and bolts inside WebAssembly, one instance for each task.
//
// The host calls the instance with one request at a time. The instance can call nothing back: its reply lists what
// the component did, and the host then does the same on the real runtime.
package sandbox

import (
	"encoding/binary"
	"errors"
)

// Version changes whenever a module and a host of two builds could misunderstand each other.
const Version = 1

// A request is one of these and its fields.
const (
	describe = iota
	openSpout
	openBolt
	// targets comes before another request, when the tasks of a direct grouping have changed.
	targets
	execute
	tick
	finish
	next
	ack
	fail
)

// A reply is any number of these, each with its fields.
const (
	described = iota
	sent
	held
	resumed
	refused
	ended
	failed
)

var errMalformed = errors.New("the module and this node do not understand each other; build it again with this version")

// writer appends numbers and byte strings.
type writer []byte

func (w *writer) number(n uint64) { *w = binary.AppendUvarint(*w, n) }
func (w *writer) bytes(b []byte)  { *w = append(binary.AppendUvarint(*w, uint64(len(b))), b...) }
func (w *writer) text(s string)   { *w = append(binary.AppendUvarint(*w, uint64(len(s))), s...) }

// reader takes them off again. After an error it is empty, and gives zeroes.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) more() bool { return len(r.rest) > 0 }

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.err = nil, errMalformed
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) bytes() (b []byte) {
	if size := r.number(); size <= uint64(len(r.rest)) {
		b, r.rest = r.rest[:size:size], r.rest[size:]
	} else {
		r.rest, r.err = nil, errMalformed
	}
	return b
}

func (r *reader) text() string { return string(r.bytes()) }
