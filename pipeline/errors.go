package pipeline

import (
	"errors"
	"fmt"
)

// Why a tree failed, when no task is to blame. A [Spout]'s Fail gets one of these or a [*TaskError].
var (
	ErrWorkerLost    = errors.New("its node went away")
	ErrWorkerSuspect = errors.New("its node stopped answering")
	ErrWorkerCrashed = errors.New("its worker crashed")
	ErrTimeout       = errors.New("it made no progress in time")
	// ErrDropped means that a tuple met a full queue, or a task that had been restarted or had moved.
	ErrDropped = errors.New("a tuple was dropped on its way")
)

// Why a group could not be opened.
var (
	ErrNoTask     = errors.New("no node is available")
	ErrOverloaded = errors.New("no node can finish it in time")
	ErrBusy       = errors.New("no node has room for it yet")
)

// TaskError is the failure or panic of a component's own code.
type TaskError struct {
	Component string
	Worker    string
	Message   string
}

func (e *TaskError) Error() string { return fmt.Sprintf("%s failed: %s", e.Component, e.Message) }
