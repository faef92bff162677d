package disk

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
)

// Disk is a place for recordings, near or far.
type Disk interface {
	// Do may go on reading the request's data after it has failed.
	Do(ctx context.Context, request Request) (Reply, error)
}

// Op is what a request asks for.
type Op string

// The operations.
const (
	// Stat gives the disk's id and its space.
	Stat Op = "stat"
	// Append adds Data to a file of Offset bytes, or to a new one, and syncs it unless More is coming.
	Append Op = "append"
	// Read gives Length bytes from Offset, or fewer at the end of the file. It gives one [Piece] at most.
	Read Op = "read"
	// Trim cuts a file down to Offset bytes, and removes it if that is none.
	Trim Op = "trim"
)

// Piece is the most data in one message, so that a link's other traffic does not wait long behind it.
const Piece = 256 << 10

// Request is one operation.
type Request struct {
	Op Op
	// Disk is the id of the disk that is meant, which all but Stat need.
	Disk   string
	Name   string
	Offset int64
	Length int
	Data   []byte
	More   bool
}

// Reply is its outcome.
type Reply struct {
	// ID stays with the folder when it moves to another machine.
	ID             string
	Free, Capacity int64
	Data           []byte
}

// Failures that callers tell apart.
var (
	ErrMissing = errors.New("the disk is missing")
	ErrFull    = errors.New("the disk is full")
	ErrNoFile  = errors.New("the file is gone")
)

func classify(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return ErrFull
	case errors.Is(err, fs.ErrNotExist):
		return ErrNoFile
	default:
		return err
	}
}
