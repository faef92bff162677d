package ffmpeg

import (
	"errors"
	"fmt"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

const (
	// Wrappers work in the background, and say "try again" while they are busy.
	busyPoll, busyLimit = time.Millisecond, 2 * time.Second
	// keyStamp is the time given to a key unit, which leaves room for pictures that are shown before it.
	keyStamp = time.Minute
)

var errStaysBusy = errors.New("it stays busy")

// session copies each picture out at once: a device has few buffers, and stalls while a tracker holds them.
type session struct {
	context *astiav.CodecContext
	device  *device
	stream  hardware.Stream
	// downloaded is used again for each picture from an accelerator.
	downloaded *astiav.Frame
	converter  converter

	orientation codec.Orientation
	// Devices keep only positive microseconds, so units go in under stamps. times leads back from those.
	origin time.Duration
	times  map[int64]time.Duration
}

func newSession(context *astiav.CodecContext, device *device, stream hardware.Stream) *session {
	return &session{context: context, device: device, stream: stream, downloaded: astiav.AllocFrame(), times: map[int64]time.Duration{}}
}

func (s *session) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	if unit.Key {
		s.origin, s.orientation = unit.PTS-keyStamp, unit.Format.Orientation
	}
	expectReordering(s.context, unit)
	stamp := (unit.PTS - s.origin).Microseconds()
	s.times[stamp] = unit.PTS
	unit.PTS, unit.Discard = time.Duration(stamp), false
	return whileBusy(func() error {
		sent := sendUnit(s.context, unit)
		if sent != nil && !errors.Is(sent, astiav.ErrEagain) {
			return sent
		}
		if err := s.drain(receive); !errors.Is(err, astiav.ErrEagain) {
			return err
		}
		return sent
	})
}

func (s *session) Flush(receive func(*codec.Frame) error) error {
	if err := s.context.SendPacket(nil); err != nil {
		return err
	}
	if err := whileBusy(func() error { return s.drain(receive) }); !errors.Is(err, astiav.ErrEof) {
		return err
	}
	return nil
}

func whileBusy(try func() error) error {
	for start := time.Now(); time.Since(start) < busyLimit; time.Sleep(busyPoll) {
		if err := try(); !errors.Is(err, astiav.ErrEagain) {
			return err
		}
	}
	return errStaysBusy
}

// drain hands over the frames that are ready, and returns why there are no more.
func (s *session) drain(receive func(*codec.Frame) error) error {
	frame := astiav.AllocFrame()
	defer frame.Free()
	for {
		if err := s.context.ReceiveFrame(frame); err != nil {
			return err
		}
		view, err := s.copyOut(frame)
		frame.Unref()
		if err != nil {
			return err
		}
		if err := receive(view); err != nil {
			return err
		}
	}
}

func (s *session) copyOut(frame *astiav.Frame) (*codec.Frame, error) {
	pts, known := s.times[frame.Pts()]
	delete(s.times, frame.Pts())
	if !known {
		return nil, errors.New("it gave a frame with a time of its own")
	}
	if frame.Width() < s.stream.Width || frame.Height() < s.stream.Height {
		return nil, fmt.Errorf("it gave %dx%d for %s", frame.Width(), frame.Height(), s.stream)
	}
	// The V4L2 wrapper may give the driver's padded size, such as 1088 rows for 1080.
	frame.SetWidth(s.stream.Width)
	frame.SetHeight(s.stream.Height)

	source := frame
	if s.device.accelerator != nil {
		if !onDevice(frame) { // FFmpeg turns to software without a word when an accelerator refuses a stream.
			return nil, fmt.Errorf("it refuses %s", s.stream)
		}
		if err := frame.TransferHardwareData(s.downloaded); err != nil {
			return nil, fmt.Errorf("cannot fetch a picture: %w", err)
		}
		source = s.downloaded
	}
	copied, err := s.converter.convert(source)
	if err != nil {
		return nil, err
	}
	copied.SetColorRange(frame.ColorRange())
	return viewOf(copied, pts, s.orientation), nil
}

// Reset fails for V4L2, whose wrapper has no way to start again after the end of a stream.
func (s *session) Reset() bool {
	if s.device.name == hardware.V4L2 {
		return false
	}
	flushBuffers(s.context)
	clear(s.times)
	return true
}

func (s *session) Close() {
	s.context.Free()
	s.downloaded.Free()
	s.converter.close()
}
