package video

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// ErrTooLongToReplay means that an attempt failed after the start of its GOP had been let go of.
var ErrTooLongToReplay = errors.New("it is too long to replay")

// distributor is the part of the GOPDistributor that files and cameras share. It chooses a task at each
// keyframe, streams the GOP's units there as they come, and replays the GOP elsewhere if that fails.
type distributor struct {
	settings facedetect.Settings
	// allows is as in [Policy].
	allows func(worker, codec string) bool
	// allowance, if not zero, is how long after its arrival a unit is due.
	allowance time.Duration
	// window, if not zero, is the most units of an attempt that may be pending.
	window   int
	onReplay func(number uint64, cause error)
	onGiveUp func(error)

	out *pipeline.SpoutOutput
	// gops are those not yet settled, oldest first.
	gops []*gop
	// filling is the GOP that units are being added to.
	filling *gop
	next    uint64
}

func (d *distributor) start(out *pipeline.SpoutOutput) {
	d.out = out
	for _, g := range d.gops {
		g.tries = nil
	}
}

// add cuts the stream at key units. It returns the unit's GOP, or nil if no key unit has begun one.
func (d *distributor) add(unit codec.AccessUnit, arrived time.Time) *gop {
	if unit.Key {
		d.cut()
		d.filling = &gop{number: d.next, settings: d.settings}
		if unit.Format != nil {
			d.filling.codec = unit.Format.Codec
		}
		d.gops = append(d.gops, d.filling)
		d.next++
	}
	g := d.filling
	if g != nil && !g.abandoned {
		g.units = append(g.units, heldUnit{unit, arrived})
		g.bytes += len(unit.Data)
	}
	return g
}

// cut closes the GOP that is filling.
func (d *distributor) cut() {
	if g := d.filling; g != nil {
		g.closed, d.filling = true, nil
		if g.abandoned {
			d.settle(g)
		}
	}
}

// ensureAttempt starts an attempt at a GOP that needs one.
func (d *distributor) ensureAttempt(g *gop, options pipeline.GroupOptions) error {
	if g.abandoned || len(g.tries) > 0 {
		return nil
	}
	options.Alone, options.Avoid = g.alone(), g.culprit
	return d.attempt(g, options, d.out.Open)
}

// hedge starts a second attempt, if there is a task that would do better than the first.
func (d *distributor) hedge(g *gop, options pipeline.GroupOptions) bool {
	return d.attempt(g, options, g.tries[0].group.Hedge) == nil
}

func (d *distributor) attempt(g *gop, options pipeline.GroupOptions, open func(any, pipeline.GroupOptions) (*pipeline.Group, error)) (err error) {
	options.Allows = func(worker string) bool { return d.allowed(worker, g) }
	t := &try{gop: g, number: g.attempts + 1}
	if t.group, err = open(t, options); err != nil {
		return err
	}
	g.tries, g.attempts = append(g.tries, t), t.number
	g.settings.Sparse = g.settings.Sparse || t.group.Lean()
	return nil
}

func (d *distributor) allowed(worker string, g *gop) bool {
	return d.allows == nil || d.allows(worker, g.codec)
}

var errNotAllowed = errors.New("its node may no longer see it")

// send emits what the GOP's attempts have not had yet.
func (d *distributor) send(g *gop) {
	for _, t := range g.tries {
		if !t.underWay() {
			continue
		}
		if d.allowed(t.group.Worker(), g) {
			d.sendTo(t)
		} else {
			d.Fail(t, errNotAllowed)
			d.out.Wake()
		}
	}
}

func (d *distributor) sendTo(t *try) {
	g, last := t.gop, t.gop.length()
	if d.window > 0 {
		pending, _ := t.group.Progress()
		last = min(last, t.sent+d.window-pending)
	}
	for ; t.sent < last; t.sent++ {
		unit := g.units[t.sent-g.released]
		tuple := &unitTuple{Unit: unit.AccessUnit}
		if t.sent == 0 {
			tuple.Attempt = &attempt{GOP: g.number, Number: t.number, Settings: g.settings}
			// A later attempt has time to make up, and the probe may be what held up the first.
			tuple.Attempt.Settings.Probe = g.settings.Probe && t.number == 1
		}
		if d.allowance > 0 {
			t.group.Due(unit.arrived.Add(d.allowance))
		}
		t.group.Emit(tuple)
	}
	if g.closed && t.sent == g.length() && !t.ended {
		t.group.End()
		t.ended = true
	}
}

func (d *distributor) Ack(id any) {
	if t := id.(*try); t.underWay() {
		d.settle(t.gop)
	}
}

func (d *distributor) Fail(id any, cause error) {
	t := id.(*try)
	if !t.underWay() {
		return
	}
	t.end()
	g := t.gop
	switch g.noteFailure(t.group.Worker(), cause); {
	case len(g.tries) > 0:
	case g.strikes >= maxStrikes:
		d.giveUp(g, cause)
	case g.released > 0:
		d.giveUp(g, fmt.Errorf("%w, and %w", cause, ErrTooLongToReplay))
	default:
		d.onReplay(g.number, cause)
	}
}

func (d *distributor) giveUp(g *gop, cause error) {
	d.onGiveUp(fmt.Errorf("gave up on GOP %d at attempt %d: %w", g.number, g.attempts, cause))
	d.abandon(g)
}

// abandon leaves the rest of a GOP without results.
func (d *distributor) abandon(g *gop) {
	g.endTries()
	g.abandoned, g.units = true, nil
	d.note(abandonNote{g.number})
	if g.closed {
		d.settle(g)
	}
}

func (d *distributor) settle(g *gop) {
	g.endTries()
	// A new slice leaves any loop over the old one undisturbed.
	d.gops = slices.DeleteFunc(slices.Clone(d.gops), func(other *gop) bool { return other == g })
	d.note(settleNote{g.number, g.attempts})
}

// note tells the Collector.
func (d *distributor) note(note any) {
	d.out.Send(nil, pipeline.Message{Stream: notesStream, Unanchored: true, Payload: note})
}
