package camera

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

const (
	// snapshotLife bounds the work that any number of requests can cause.
	snapshotLife = time.Second
	// snapshotPatience is how long to wait for a keyframe.
	snapshotPatience = 5 * time.Second
)

// ErrNoPicture says that the camera is sending no video.
var ErrNoPicture = errors.New("the camera has no picture now; try again when it is live")

type snapshot struct {
	mu   sync.Mutex
	jpeg []byte
	err  error
	at   time.Time
}

// Snapshot returns the rendered output's current picture as a JPEG file.
func (c *Camera) Snapshot(ctx context.Context) ([]byte, error) {
	for c.ctx.Err() == nil && ctx.Err() == nil {
		e := c.gate.current()
		// One that was begun before privacy changed is thrown away.
		if jpeg, err := c.snapshot(e); e.ctx.Err() == nil {
			return jpeg, err
		}
	}
	return nil, ErrNoPicture
}

// snapshot does not heed the caller's context, since others may be waiting for the same picture.
func (c *Camera) snapshot(e *era) ([]byte, error) {
	s := &e.snapshot
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.at) >= snapshotLife {
		s.jpeg, s.err = c.renderSnapshot(e)
		s.at = time.Now()
	}
	return s.jpeg, s.err
}

func (c *Camera) renderSnapshot(e *era) ([]byte, error) {
	waiting, cancel := context.WithTimeout(e.ctx, snapshotPatience)
	defer cancel()
	var inputs []render.Input
	for _, picture := range c.awaitGOP(waiting, e) {
		inputs = append(inputs, c.input(e, picture))
	}
	if inputs == nil {
		return nil, ErrNoPicture
	}
	options := render.Options{Style: render.Boxes}
	if e.privacy.on {
		options = render.Options{Style: render.Blur, Areas: e.privacy.areas}
	}
	return c.workers.Snapshot(e.ctx, options, inputs)
}
