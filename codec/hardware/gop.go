package hardware

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// maxKept is the most units that software may have to catch up on, which is 10 s at 30 frames a second.
	// A longer GOP is handed over at that point.
	maxKept = 320
	// maxReorder is the most pictures that H.264 and H.265 may decode before one and show after it.
	maxReorder = 16
	// maxOwed is how many frames a device may hold back.
	maxOwed = 2 * maxReorder

	beforeAll, afterAll = time.Duration(math.MinInt64), time.Duration(math.MaxInt64)
)

var (
	errOutOfTurn   = errors.New("it dropped a frame, or gave one out of turn")
	errWithheld    = errors.New("it keeps frames back")
	errWrongPixels = errors.New("its pictures are wrong")
	errLongGOP     = errors.New("keyframes are too far apart; set the camera to send one every second or two")
)

// gopDecoder decodes one GOP on a device. It keeps the units, so that software can start again from
// the first and carry on where the device stopped.
type gopDecoder struct {
	fallback *Fallback
	device   Device
	format   codec.Format

	// One of session and software is set from the first unit on.
	session  *guarded
	software codec.Decoder

	kept []codec.AccessUnit
	// proven is false until the device has been seen to get a keyframe of this stream right.
	proven bool
	// owed holds the units whose frames the device has yet to give, in display order.
	owed []codec.AccessUnit
	// waiting holds frames that a unit still to come might have to precede.
	waiting []*codec.Frame
	// given is the time of the latest frame that the device gave, and delivered of the latest passed on.
	given, delivered time.Duration
}

func (d *gopDecoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	if d.software != nil {
		return d.software.Decode(unit, d.onlyNew(receive))
	}
	if len(unit.Data) == 0 {
		return nil
	}
	if d.kept = append(d.kept, unit); len(d.kept) == 1 {
		d.given, d.delivered = beforeAll, beforeAll
		if stream, ok := d.device.Describe(unit); ok {
			d.session, d.proven = d.fallback.take(stream)
		}
		if d.session == nil {
			return d.catchUp(receive)
		}
	}
	if err := d.send(unit); err != nil {
		return d.giveWay(err, receive)
	}
	return d.deliver(unit.DTS, receive) // No later unit is shown before this one is decoded.
}

func (d *gopDecoder) send(unit codec.AccessUnit) error {
	switch {
	case len(d.kept) > maxKept:
		return errLongGOP
	case len(d.owed) == maxOwed:
		return errWithheld
	}
	at := len(d.owed)
	for at > 0 && d.owed[at-1].PTS > unit.PTS {
		at--
	}
	d.owed = slices.Insert(d.owed, at, unit)
	return d.accept(d.session.decode(d.device, unit))
}

func (d *gopDecoder) Flush(receive func(*codec.Frame) error) error {
	if d.session != nil {
		err := d.accept(d.session.flush())
		if err == nil && len(d.owed) > 0 {
			err = errOutOfTurn
		}
		if err == nil {
			d.fallback.succeeded(d.session)
			d.fallback.finishedBy(d.device.Name())
			d.session = nil
			return d.deliver(afterAll, receive)
		}
		if err := d.giveWay(err, receive); err != nil {
			return err
		}
	}
	if d.software == nil {
		return nil
	}
	d.fallback.finishedBy(NoHardware)
	return d.software.Flush(d.onlyNew(receive))
}

// accept takes over the frames of one call to the device, and says what was wrong with the call.
func (d *gopDecoder) accept(frames []*codec.Frame, err error) error {
	for _, frame := range frames {
		if err == nil {
			err = d.check(frame)
		}
		if err != nil || d.owed[0].Discard {
			frame.Release()
		} else {
			d.waiting = append(d.waiting, frame)
		}
		if err == nil {
			d.given, d.owed = d.owed[0].PTS, d.owed[1:]
		}
	}
	return err
}

func (d *gopDecoder) check(frame *codec.Frame) error {
	if len(d.owed) == 0 || frame.PTS != d.owed[0].PTS || frame.PTS <= d.given {
		return errOutOfTurn
	}
	if frame.Y.Width != d.session.stream.Width || frame.Y.Height != d.session.stream.Height {
		return errWrongPixels
	}
	// The trial proved one codec at one size. Drivers that misplace rows or planes do so at others.
	if key := d.kept[0]; !d.proven && frame.PTS == key.PTS {
		key.Discard = false
		if sums, _ := d.fallback.software.exactSums(key); !slices.Equal(sums, []uint32{checksum(frame)}) {
			return errWrongPixels
		}
		d.proven = true
	}
	return nil
}

// deliver passes on the waiting frames up to a time.
func (d *gopDecoder) deliver(until time.Duration, receive func(*codec.Frame) error) error {
	for d.proven && len(d.waiting) > 0 && (d.waiting[0].PTS <= until || len(d.waiting) > maxReorder) {
		frame := d.waiting[0]
		d.waiting, d.delivered = d.waiting[1:], frame.PTS
		if err := receive(frame); err != nil {
			return err
		}
	}
	return nil
}

func (d *gopDecoder) giveWay(cause error, receive func(*codec.Frame) error) error {
	d.fallback.failed(d.session, cause)
	releaseAll(d.waiting)
	d.session, d.waiting, d.owed = nil, nil, nil
	return d.catchUp(receive)
}

// catchUp runs the units so far through software.
func (d *gopDecoder) catchUp(receive func(*codec.Frame) error) (err error) {
	kept := d.kept
	d.kept = nil
	if d.software, err = d.fallback.software.Fast(d.format); err != nil {
		return err
	}
	for _, unit := range kept {
		if err := d.software.Decode(unit, d.onlyNew(receive)); err != nil {
			return err
		}
	}
	return nil
}

// onlyNew leaves out the frames that were delivered from the device.
func (d *gopDecoder) onlyNew(receive func(*codec.Frame) error) func(*codec.Frame) error {
	return func(frame *codec.Frame) error {
		if d.delivered != beforeAll && frame.PTS <= d.delivered {
			frame.Release()
			return nil
		}
		d.delivered = beforeAll // Software has caught up.
		return receive(frame)
	}
}

func (d *gopDecoder) Close() {
	releaseAll(d.waiting)
	if d.session != nil {
		d.fallback.close(d.session)
	}
	if d.software != nil {
		d.software.Close()
	}
}
