package video

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// collector puts results in display order, once each, whichever attempts they came from.
type collector struct {
	// live says that every frame is announced, and comes out as skipped if it gets no result.
	live     bool
	onResult func(Result)
	onGOP    func(GOPReport)

	gops map[uint64]*collecting
	// current is the GOP whose results are coming out. Later ones wait for it.
	current uint64
	frames  uint64
	origin  time.Duration
	// last is the latest analysed frame to have come out.
	last   outcome
	linker facedetect.Linker
	blinks attributes.Blinks
}

// collecting is a GOP that has not all come out yet.
type collecting struct {
	report GOPReport
	// awaited are the announced frames that have no outcome, in display order.
	awaited []arrivalNote
	ready   []outcome
	// decided is the time of the latest frame that has an outcome.
	decided time.Duration
	// complete is a time up to which every frame has been announced.
	complete           time.Duration
	abandoned, settled bool
}

// outcome is one frame's findings, or the lack of them.
type outcome struct {
	findingsTuple
	// worker is empty for a frame that was skipped.
	worker  string
	arrived time.Time
}

func newCollector(live bool, onResult func(Result), onGOP func(GOPReport)) *collector {
	return &collector{live: live, onResult: onResult, onGOP: onGOP, gops: map[uint64]*collecting{}}
}

func (c *collector) Execute(tuple pipeline.Tuple, _ *pipeline.Output) error {
	if tuple.Mark != pipeline.Data {
		return nil
	}
	switch note := tuple.Payload.(type) {
	case arrivalNote:
		c.gop(note.gop).announce(note)
	case abandonNote:
		c.gop(note.gop).abandoned = true
	case settleNote:
		gop := c.gop(note.gop)
		gop.settled, gop.report.Attempts = true, note.attempts
	default:
		findings, err := sensibleFindings(tuple)
		if err != nil {
			return err
		}
		c.accept(outcome{findingsTuple: *findings, worker: tuple.Worker})
	}
	c.release()
	return nil
}

func (c *collector) gop(number uint64) *collecting {
	if c.gops[number] == nil {
		c.gops[number] = &collecting{report: GOPReport{Number: number}, decided: math.MinInt64}
	}
	return c.gops[number]
}

func (g *collecting) announce(frame arrivalNote) {
	at, _ := g.find(frame.pts)
	g.awaited = slices.Insert(g.awaited, at, frame)
	// No later unit can be shown before this one is decoded.
	g.complete = frame.dts
}

func (g *collecting) find(pts time.Duration) (int, bool) {
	return slices.BinarySearchFunc(g.awaited, pts, func(a arrivalNote, pts time.Duration) int { return cmp.Compare(a.pts, pts) })
}

// accept takes the first findings for each frame, and drops those of other attempts.
func (c *collector) accept(found outcome) {
	if found.GOP < c.current || c.live && c.gops[found.GOP] == nil {
		return
	}
	gop := c.gop(found.GOP)
	if gop.abandoned || gop.settled || found.Result.PTS <= gop.decided {
		return
	}
	if c.live {
		at, announced := gop.find(found.Result.PTS)
		if !announced {
			return
		}
		found.arrived = gop.awaited[at].at
		// A decoder gives frames in order, so it has dropped any that come before this one.
		gop.skipUntil(found.Result.PTS - 1)
		gop.awaited = gop.awaited[1:]
	}
	gop.ready, gop.decided = append(gop.ready, found), found.Result.PTS
}

func (g *collecting) skipUntil(pts time.Duration) {
	for len(g.awaited) > 0 && g.awaited[0].pts <= pts {
		skipped := outcome{arrived: g.awaited[0].at}
		skipped.Result.PTS = g.awaited[0].pts
		g.ready, g.awaited = append(g.ready, skipped), g.awaited[1:]
	}
}

// release hands on every result that nothing earlier is holding back.
func (c *collector) release() {
	for gop := c.gops[c.current]; gop != nil; gop = c.gops[c.current] {
		if gop.settled {
			gop.skipUntil(math.MaxInt64)
		} else if gop.abandoned {
			gop.skipUntil(gop.complete)
		}
		for len(gop.ready) > 0 {
			next := gop.ready[0]
			gop.ready = gop.ready[1:]
			gop.report.Frames++
			gop.report.Worker = next.worker
			c.onResult(c.publish(next))
		}
		if !gop.settled {
			return
		}
		delete(c.gops, c.current)
		c.current++
		c.onGOP(gop.report)
	}
}

// publish numbers a frame, and gives its faces their public track numbers and their blinks.
func (c *collector) publish(next outcome) Result {
	pts := next.Result.PTS
	if c.frames == 0 {
		c.origin = pts
	}
	result := Result{Frame: c.frames, Time: inUnits(pts-c.origin, time.Second), PTS: pts, Skipped: next.worker == ""}
	c.frames++
	if !result.Skipped {
		fresh := next.GOP != c.last.GOP || next.Attempt != c.last.Attempt
		result.Faces, c.last = c.linker.Link(next.Result.Faces, fresh), next
		c.blinks.Mark(result.Faces, pts)
		result.Probe = next.Result.Probe
	}
	result.Width, result.Height = c.last.Result.Width, c.last.Result.Height
	if c.live {
		result.Node, result.LatencyMS = next.worker, inUnits(max(time.Since(next.arrived), time.Microsecond), time.Millisecond)
	}
	return result
}

// inUnits converts a duration, to the microsecond so that it prints short.
func inUnits(duration, unit time.Duration) float64 {
	return float64(duration.Round(time.Microsecond)) / float64(unit)
}
