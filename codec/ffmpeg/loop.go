package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// triedUnits is how much of a file is checked before it plays. If browsers cannot play something
	// later in it, the loop starts again, transcoding.
	triedUnits = 1000
	// longestGOP bounds what a new viewer must be sent before it sees a picture.
	longestGOP = 4 * time.Second
	// photoTime is how long each lap of a single picture lasts.
	photoTime = 200 * time.Millisecond
	// maxLag is how far behind real time a loop may fall before it stops trying to catch up.
	maxLag = time.Second
)

var errUnplayable = errors.New("browsers cannot play this as it is")

// Loop plays a file as a camera would send it: in real time, for ever, with times that rise across
// laps. It sends upright H.264 that browsers play by WebRTC, and transcodes any other file to that.
// A listener hears Opus.
func Loop(path string) codec.Stream {
	return func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		if path == "-" {
			return errors.New("standard input cannot be looped: give the path of a file")
		}
		l := &loop{path: path, lap: passThrough, deliver: deliver, hear: codec.Listener(ctx)}
		if errors.Is(withFile(path, tryPassThrough), errUnplayable) {
			l.lap = transcode
		}
		for {
			err := l.playLap(ctx)
			switch played := l.clock.nextLap(); {
			case errors.Is(err, errUnplayable):
				l.lap = transcode
			case err != nil:
				return err
			case !played:
				return fmt.Errorf("%s: none of the video can be decoded", path)
			}
		}
	}
}

type loop struct {
	path    string
	lap     func(*File, func(codec.AccessUnit) error) error
	clock   loopClock
	deliver func(codec.AccessUnit)
	hear    func(codec.Sound)
}

func (l *loop) playLap(ctx context.Context) error {
	var sound *lapSound
	if l.hear != nil {
		if sound = openLapSound(l.path); sound == nil {
			l.hear = nil
		}
	}
	defer sound.close()
	emitSound := func(sound codec.Sound) {
		if l.clock.count > 0 && sound.PTS >= l.clock.first {
			if sound.PTS = l.clock.await(ctx, sound.PTS); ctx.Err() == nil {
				l.hear(sound)
			}
		}
	}
	err := withFile(l.path, func(file *File) error {
		return l.lap(file, func(unit codec.AccessUnit) error {
			sound.playUntil(unit.PTS, emitSound)
			l.clock.notePicture(unit.PTS)
			if at := l.clock.await(ctx, unit.PTS); ctx.Err() == nil {
				unit.PTS, unit.DTS = at, at
				l.deliver(unit)
			}
			return ctx.Err()
		})
	})
	if err == nil {
		sound.playUntil(l.clock.first+l.clock.lapLength(), func(sound codec.Sound) {
			if sound.PTS < l.clock.first+l.clock.lapLength() {
				emitSound(sound)
			}
		})
	}
	return err
}

func withFile(path string, use func(*File) error) error {
	file, err := Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// eachUnit visits all that a file has, whether or not it is cut short.
func eachUnit(file *File, visit func(codec.AccessUnit) error) error {
	for {
		unit, err := file.Read()
		if err != nil {
			return nil
		}
		if err := visit(unit); err != nil {
			return err
		}
	}
}

// passThrough emits a file's own units, up to the first that browsers could not play.
func passThrough(file *File, emit func(codec.AccessUnit) error) error {
	var lastKey time.Duration
	return eachUnit(file, func(unit codec.AccessUnit) error {
		if unit.Key {
			lastKey = unit.PTS
		}
		reordered := unit.PTS != unit.DTS
		if reordered || unit.Discard || unit.PTS-lastKey > longestGOP || unit.Key && !startsPlainGOP(unit) {
			return errUnplayable
		}
		return emit(unit)
	})
}

// tryPassThrough is a dry run of a file's start.
func tryPassThrough(file *File) error {
	count := 0
	return passThrough(file, func(codec.AccessUnit) error {
		if count++; count == triedUnits {
			return io.EOF
		}
		return nil
	})
}

// startsPlainGOP reports whether a key unit is an IDR picture of upright, progressive, 8-bit 4:2:0 H.264.
func startsPlainGOP(unit codec.AccessUnit) bool {
	if unit.Format.Codec != codec.H264 || unit.Format.Orientation != (codec.Orientation{}) {
		return false
	}
	const baseline, main, high = 66, 77, 100
	units := splitNALUnits(unit.Data)
	var sps h264.SPS
	if !h264.IsRandomAccess(units) || sps.Unmarshal(units[0]) != nil {
		return false
	}
	return sps.FrameMbsOnlyFlag &&
		(sps.ProfileIdc == baseline || sps.ProfileIdc == main || sps.ProfileIdc == high && sps.ChromaFormatIdc == 1)
}

// loopClock lays the laps of a file end to end, and paces them.
type loopClock struct {
	// zero is the moment of time 0, and lapStart the time at which this lap began.
	zero     time.Time
	lapStart time.Duration
	// first and last are the file's own times in this lap, of count pictures so far.
	first, last time.Duration
	count       int
}

func (c *loopClock) notePicture(pts time.Duration) {
	if c.count == 0 {
		c.first = pts
	}
	c.last = pts
	c.count++
}

// await waits until a time of the file's is due or ctx ends, and returns that time in the loop.
func (c *loopClock) await(ctx context.Context, pts time.Duration) time.Duration {
	at := c.lapStart + pts - c.first
	if time.Since(c.zero.Add(at)) > maxLag {
		c.zero = time.Now().Add(-at)
	}
	select {
	case <-time.After(time.Until(c.zero.Add(at))):
	case <-ctx.Done():
	}
	return at
}

// lapLength holds the last picture for an average frame's time.
func (c *loopClock) lapLength() time.Duration {
	if c.count <= 1 {
		return time.Duration(c.count) * photoTime
	}
	span := c.last - c.first
	return span + span/time.Duration(c.count-1)
}

// nextLap reports whether the lap had any pictures.
func (c *loopClock) nextLap() bool {
	played := c.count > 0
	c.lapStart, c.count = c.lapStart+c.lapLength(), 0
	return played
}
