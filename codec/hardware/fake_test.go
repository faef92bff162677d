package hardware

import (
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

var (
	errBroken = errors.New("broken")

	small = codec.Format{Codec: codec.H264, Width: 4, Height: 2}
	large = codec.Format{Codec: codec.H264, Width: 8, Height: 2}
	hevc  = codec.Format{Codec: codec.H265, Width: 4, Height: 2}
)

const frameTime = 40 * time.Millisecond

// gop has one unit for each display position, given in decoding order. A unit's data is its frame's one shade.
func gop(format codec.Format, positions ...int) (units []codec.AccessUnit) {
	for i, position := range positions {
		units = append(units, codec.AccessUnit{
			Data: []byte{byte(position)},
			PTS:  time.Duration(position) * frameTime, DTS: time.Duration(slices.Min(positions[i:])) * frameTime,
		})
	}
	units[0].Key, units[0].Format = true, &format
	return units
}

func plainGOP(format codec.Format, length int) []codec.AccessUnit {
	positions := make([]int, length)
	for i := range positions {
		positions[i] = i
	}
	return gop(format, positions...)
}

// fakeDecoder gives right frames in display order, some units late.
type fakeDecoder struct {
	rig    *rig
	format codec.Format
	// hardware marks frames by FullRange, which no check looks at.
	hardware bool
	fault    fault
	held     []codec.AccessUnit
	sent     int
}

// fault is a way for a session to go wrong. Its zero value is none.
type fault struct {
	open func(Stream) error
	// decode is told how many units the session has had before, and is told -1 at the flush.
	decode func(sent int) error
	// frame may spoil a frame, and reports whether to give it.
	frame func(*codec.Frame) bool
	close func()
	// unordered gives frames in decoding order, and hoards gives none before the flush.
	unordered, hoards, singleUse bool
}

func (d *fakeDecoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	if d.fault.decode != nil {
		if err := d.fault.decode(d.sent); err != nil {
			return err
		}
	}
	d.sent++
	d.held = append(d.held, unit)
	if d.fault.hoards {
		return nil
	}
	return d.emit(2, receive)
}

func (d *fakeDecoder) Flush(receive func(*codec.Frame) error) error {
	if d.fault.decode != nil {
		if err := d.fault.decode(-1); err != nil {
			return err
		}
	}
	return d.emit(0, receive)
}

func (d *fakeDecoder) emit(keep int, receive func(*codec.Frame) error) error {
	if d.fault.unordered {
		keep = 0
	} else {
		slices.SortFunc(d.held, func(a, b codec.AccessUnit) int { return int(a.PTS - b.PTS) })
	}
	for ; len(d.held) > keep; d.held = d.held[1:] {
		unit, size := d.held[0], d.format.Width*d.format.Height
		d.rig.frames.Add(1)
		frame := &codec.Frame{
			Y:   codec.Plane{Pix: slices.Repeat(unit.Data, size), Width: d.format.Width, Height: d.format.Height, Stride: d.format.Width},
			PTS: unit.PTS, FullRange: d.hardware, Free: func() { d.rig.frames.Add(-1) },
		}
		if unit.Discard && !d.hardware || d.fault.frame != nil && !d.fault.frame(frame) {
			frame.Release()
		} else if err := receive(frame); err != nil {
			return err
		}
	}
	return nil
}

func (d *fakeDecoder) Reset() bool {
	d.sent = 0
	return !d.fault.singleUse
}

func (d *fakeDecoder) Close() {
	if d.fault.close != nil {
		d.fault.close()
	}
	if d.hardware {
		d.rig.sessions.Add(-1)
	}
}

// rig is a device with a fault, behind a Fallback.
type rig struct {
	*Fallback
	t     require.TestingT
	fault fault
	// frames and sessions count those not yet let go of.
	frames, sessions, opens atomic.Int32
	reported                []string
}

func newRig(t require.TestingT, fault fault) *rig {
	r := &rig{t: t, fault: fault}
	software := func(format codec.Format) (codec.Decoder, error) { return &fakeDecoder{rig: r, format: format}, nil }
	r.Fallback = NewFallback(Software{Fast: software, Exact: software}, slog.New(slog.DiscardHandler),
		func(inUse string) { r.reported = append(r.reported, inUse) })
	r.Use(r)
	return r
}

func (*rig) Name() string { return "fake" }

func (*rig) Describe(key codec.AccessUnit) (Stream, bool) {
	return Stream{Codec: key.Format.Codec, Width: key.Format.Width, Height: key.Format.Height}, key.Format.Codec != "mjpeg"
}

func (r *rig) Open(stream Stream, key codec.AccessUnit) (Session, error) {
	r.opens.Add(1)
	if r.fault.open != nil {
		if err := r.fault.open(stream); err != nil {
			return nil, err
		}
	}
	r.sessions.Add(1)
	return &fakeDecoder{rig: r, format: *key.Format, hardware: true, fault: r.fault}, nil
}

// begin sends a GOP's first unit. finish sends the rest, requires every frame once, right and in order,
// and says how many of them came from the device.
func (r *rig) begin(units []codec.AccessUnit) (finish func() (fromDevice int)) {
	decoder, err := r.NewDecoder(*units[0].Format)
	require.NoError(r.t, err)
	var frames []*codec.Frame
	require.NoError(r.t, decoder.Decode(units[0], into(&frames)))
	return func() (fromDevice int) {
		require.NoError(r.t, decodeAll(decoder, units[1:], into(&frames)))
		decoder.Close()
		defer releaseAll(frames)
		var want, got []time.Duration
		for _, unit := range units {
			if !unit.Discard {
				want = append(want, unit.PTS)
			}
		}
		for _, frame := range frames {
			got = append(got, frame.PTS)
			require.Equal(r.t, units[0].Format.Width, frame.Y.Width)
			require.Equal(r.t, byte(frame.PTS/frameTime), frame.Y.Pix[0], "the picture at %v", frame.PTS)
			if frame.FullRange {
				fromDevice++
			}
		}
		require.Equal(r.t, slices.Sorted(slices.Values(want)), got)
		return fromDevice
	}
}

func (r *rig) decode(units []codec.AccessUnit) (fromDevice int) { return r.begin(units)() }

func failingAt(at int) func(int) error {
	return func(sent int) error {
		if sent == at {
			return errBroken
		}
		return nil
	}
}

// stuck blocks until the test ends.
func stuck(t *testing.T) error {
	<-t.Context().Done()
	return nil
}

func spoilPixels(frame *codec.Frame) bool {
	frame.Y.Pix[0]++
	return true
}
