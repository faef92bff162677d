package shipped

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// A stream keeps its latest outputs, up to this size.
	streamBytes = 4 << 20
	// A finite run keeps all of its own, and fails past this size.
	finiteBytes  = 256 << 20
	lineOverhead = 128
)

// outputs is what a topology's outputs have been given.
type outputs struct {
	// finite holds the lines back until the run has ended, for a run that starts again would repeat them.
	finite bool

	mu      sync.Mutex
	lines   []api.Output
	dropped int
	bytes   int
	ended   bool
	// changed is nil unless a reader waits.
	changed chan struct{}
}

func sizeOf(line api.Output) int {
	return lineOverhead + len(line.Key) + len(line.Text) + len(line.Bytes)
}

func (o *outputs) bolt(task pipeline.Task) (pipeline.Bolt, error) {
	return pipeline.BoltFunc(func(tuple pipeline.Tuple, _ *pipeline.Output) error {
		payload, err := pipeline.Encode(tuple.Payload)
		if err != nil {
			return err
		}
		line := api.Output{Time: time.Now(), Output: task.Component, Key: tuple.Key}
		if utf8.Valid(payload) {
			line.Text = string(payload)
		} else {
			line.Bytes = append(line.Bytes, payload...)
		}
		return o.add(line)
	}), nil
}

func (o *outputs) add(line api.Output) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lines, o.bytes = append(o.lines, line), o.bytes+sizeOf(line); o.finite && o.bytes > finiteBytes {
		return fmt.Errorf("the outputs are over the limit of %d MB", finiteBytes>>20)
	}
	for !o.finite && o.bytes > streamBytes && len(o.lines) > 1 {
		o.lines, o.bytes, o.dropped = o.lines[1:], o.bytes-sizeOf(o.lines[0]), o.dropped+1
	}
	o.signal()
	return nil
}

func (o *outputs) signal() {
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
}

func (o *outputs) discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines, o.bytes = nil, 0
}

func (o *outputs) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.signal()
}

// after returns the lines from a number on, and a channel that closes when there are more, or nil at the end.
func (o *outputs) after(number int) (lines []api.Output, next int, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.finite || o.ended {
		lines, next = o.lines[max(number-o.dropped, 0):], o.dropped+len(o.lines)
	}
	if o.changed == nil && !o.ended {
		o.changed = make(chan struct{})
	}
	return lines, next, o.changed
}

// follow yields the lines that are kept, and then each new one. A reader that falls behind misses the oldest.
func (o *outputs) follow(ctx context.Context) iter.Seq[[]api.Output] {
	return func(yield func([]api.Output) bool) {
		for number := 0; ; {
			lines, next, changed := o.after(number)
			if number = next; len(lines) > 0 && !yield(lines) || changed == nil {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}
