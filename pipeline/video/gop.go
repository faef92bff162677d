package video

import (
	"errors"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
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
	number   uint64
	codec    string
	settings facedetect.Settings
	// units lacks the first `released` ones once the GOP has passed the replay cap.
	units    []heldUnit
	released int
	bytes    int
	// closed is set when the next GOP begins or the source ends.
	closed    bool
	abandoned bool
	// processed is the most units that any attempt has got through.
	processed int

	// tries are the attempts under way. There are two when the first is late.
	tries                      []*try
	attempts, crashes, strikes int
	// culprit is the worker that last failed on it.
	culprit string
}

// try is an attempt under way, and the id of its group.
type try struct {
	gop    *gop
	number int
	group  *pipeline.Group
	sent   int
	ended  bool
}

type heldUnit struct {
	codec.AccessUnit
	arrived time.Time
}

func (g *gop) length() int { return g.released + len(g.units) }

func (g *gop) alone() bool { return g.crashes >= crashesBeforeAlone }

// hedgeable leaves out a GOP that may be what crashed a worker.
func (g *gop) hedgeable() bool { return len(g.tries) == 1 && g.released == 0 && !g.alone() }

// noteProgress lets go of what every decoder is done with, if there is too much to keep.
func (g *gop) noteProgress() {
	if len(g.tries) == 0 {
		return
	}
	doneByAll := g.length()
	for _, t := range g.tries {
		pending, _ := t.group.Progress()
		g.processed, doneByAll = max(g.processed, t.sent-pending), min(doneByAll, t.sent-pending)
	}
	if spent := doneByAll - g.released; g.bytes > replayCap && spent > 0 {
		g.units, g.released = slices.Delete(g.units, 0, spent), doneByAll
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

// underWay is false for an attempt that has been ended, though word of it may still come.
func (t *try) underWay() bool { return slices.Contains(t.gop.tries, t) }

func (t *try) end() {
	t.group.Abort()
	t.gop.tries = slices.DeleteFunc(slices.Clone(t.gop.tries), func(other *try) bool { return other == t })
}

func (g *gop) endTries() {
	for _, t := range g.tries {
		t.end()
	}
}

func (g *gop) noteFailure(worker string, cause error) {
	if _, ok := errors.AsType[*pipeline.TaskError](cause); ok {
		g.culprit = worker
		g.strikes++
	} else if errors.Is(cause, pipeline.ErrWorkerCrashed) {
		if g.alone() {
			g.strikes++
		}
		g.crashes++
	}
}
