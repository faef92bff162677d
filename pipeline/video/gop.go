package video

import (
	"errors"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

const (
	// replayCap is the most bytes of one GOP that are kept for a replay.
	replayCap = 32 << 20
	// A crash takes all of a worker's GOPs with it, so only one that meets a second is tried alone.
	crashesBeforeAlone = 2
	// maxStrikes counts the failures that are certainly the GOP's own.
	maxStrikes = 3
)

// gop is a group of pictures, which the GOPDistributor keeps until it has been analysed or given up.
type gop struct {
	number uint64
	// units lacks the first `released` ones once the GOP has passed the replay cap.
	units    []heldUnit
	released int
	bytes    int
	// closed is set when the next GOP begins or the source ends.
	closed    bool
	abandoned bool
	// processed is the most units that any attempt has got through.
	processed int

	// group is the attempt under way, if any.
	group *pipeline.Group
	sent  int
	ended bool

	attempts, crashes, strikes int
	// culprit is the worker whose task last failed on it.
	culprit string
}

type heldUnit struct {
	codec.AccessUnit
	arrived time.Time
}

func (g *gop) length() int { return g.released + len(g.units) }

func (g *gop) alone() bool { return g.crashes >= crashesBeforeAlone }

// noteProgress lets go of what the decoder is done with, if there is too much to keep.
func (g *gop) noteProgress() {
	if g.group == nil {
		return
	}
	done := g.sent - g.group.Pending()
	g.processed = max(g.processed, done)
	if spent := done - g.released; g.bytes > replayCap && spent > 0 {
		g.units, g.released = slices.Delete(g.units, 0, spent), done
	}
}

// waitingSince is when the oldest unit that no attempt has processed arrived.
func (g *gop) waitingSince() (time.Time, bool) {
	if g.processed < g.length() {
		return g.units[g.processed-g.released].arrived, true
	}
	if g.closed && len(g.units) > 0 {
		return g.units[len(g.units)-1].arrived, true
	}
	return time.Time{}, false
}

// noteFailure ends the attempt, and reports whether another is possible and worth making.
func (g *gop) noteFailure(cause error) (retry bool) {
	g.group = nil
	if taskError, ok := errors.AsType[*pipeline.TaskError](cause); ok {
		g.culprit = taskError.Worker
		g.strikes++
	} else if errors.Is(cause, pipeline.ErrWorkerCrashed) {
		if g.alone() {
			g.strikes++
		}
		g.crashes++
	}
	return g.strikes < maxStrikes && g.released == 0
}
