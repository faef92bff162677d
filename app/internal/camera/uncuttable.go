package camera

import (
	"context"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// policy keeps a feed that cannot be cut on a steady worker.
func (c *Camera) policy(settings Settings) video.Policy {
	policy, allows := settings.Policy, settings.Policy.Allows
	if settings.Steady != nil {
		policy.Allows = func(worker, codec string) bool {
			return (allows == nil || allows(worker, codec)) && (!c.signal.uncuttable() || settings.Steady(worker, codec))
		}
	}
	return policy
}

// monitor has a feed with no keyframes started afresh when something waits for one. Otherwise a pause,
// a lost node or a change of privacy would end its analysis or its picture for good.
func (c *Camera) monitor(reception codec.Reception) (restart bool) {
	c.signal.noteReception(reception)
	c.mu.Lock()
	skipping := c.status.latest.Skipped
	c.mu.Unlock()
	return c.signal.keyOverdue(skipping)
}

// awaitGOP returns the current GOP so far as soon as there is one, or nothing if ctx ends first.
func (c *Camera) awaitGOP(ctx context.Context, e *era) []play.Cue {
	if e.source.gop() == nil {
		c.signal.wantKey()
	}
	return e.source.await(ctx)
}
