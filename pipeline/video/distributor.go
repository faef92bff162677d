package video

import (
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// distributor is the part of the GOPDistributor that files and cameras share. It chooses a task at each
// keyframe, streams the GOP's units there as they come, and replays the GOP elsewhere if that fails.
type distributor struct {
	settings facedetect.Settings
	onReplay func(number uint64, cause error)
	onGiveUp func(error)

	out *pipeline.SpoutOutput
	// gops are those not yet settled, oldest first.
	gops []*gop
	// filling is the GOP that units are being added to.
	filling *gop
	next    uint64
}

// attemptID tells the outcome of the attempt under way from that of an earlier one.
type attemptID struct {
	gop    *gop
	number int
}

func (d *distributor) start(out *pipeline.SpoutOutput) {
	d.out = out
	for _, g := range d.gops {
		g.group = nil
	}
}

// add cuts the stream at key units. It returns the unit's GOP, or nil if no key unit has begun one.
func (d *distributor) add(unit codec.AccessUnit, arrived time.Time) *gop {
	if unit.Key {
		d.cut()
		d.filling = &gop{number: d.next}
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

// send emits what the GOP's attempt has not had yet, and first starts an attempt if there is none.
func (d *distributor) send(g *gop, options pipeline.GroupOptions) error {
	if g.abandoned {
		return nil
	}
	if g.group == nil {
		options.Alone, options.Avoid = g.alone(), g.culprit
		group, err := d.out.Open(attemptID{g, g.attempts + 1}, options)
		if err != nil {
			return err
		}
		g.group, g.sent, g.ended = group, 0, false
		g.attempts++
	}
	for ; g.sent < g.length(); g.sent++ {
		tuple := &unitTuple{Unit: g.units[g.sent-g.released].AccessUnit}
		if g.sent == 0 {
			tuple.Attempt = &attempt{GOP: g.number, Number: g.attempts, Settings: d.settings}
		}
		g.group.Emit(tuple)
	}
	if g.closed && !g.ended {
		g.group.End()
		g.ended = true
	}
	return nil
}

func (d *distributor) Ack(id any) {
	if g := underWay(id); g != nil {
		d.settle(g)
	}
}

func (d *distributor) Fail(id any, cause error) {
	g := underWay(id)
	if g == nil {
		return
	}
	if g.noteFailure(cause) {
		d.onReplay(g.number, cause)
		return
	}
	d.giveUp(g, cause)
}

func underWay(id any) *gop {
	attempt := id.(attemptID)
	if g := attempt.gop; g.group != nil && g.attempts == attempt.number {
		return g
	}
	return nil
}

func (d *distributor) giveUp(g *gop, cause error) {
	d.onGiveUp(fmt.Errorf("gave up on GOP %d at attempt %d: %w", g.number, g.attempts, cause))
	d.abandon(g)
}

// abandon leaves the rest of a GOP without results.
func (d *distributor) abandon(g *gop) {
	if g.group != nil {
		g.group.Abort()
	}
	g.abandoned, g.group, g.units = true, nil, nil
	d.out.Notify(notesStream, abandonNote{g.number})
	if g.closed {
		d.settle(g)
	}
}

func (d *distributor) settle(g *gop) {
	g.group = nil
	// A new slice leaves any loop over the old one undisturbed.
	d.gops = slices.DeleteFunc(slices.Clone(d.gops), func(other *gop) bool { return other == g })
	d.out.Notify(notesStream, settleNote{g.number, g.attempts})
}
