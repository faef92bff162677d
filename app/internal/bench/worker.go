package bench

import (
	"bytes"
	"os"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// workVariable tells the workers of the benchmark's own nodes how much work to do.
const workVariable = "MOBILESTORM_BENCH_WORK"

type work string

const (
	// fullWork never scans less often, as an overloaded cluster would, so that every frame counted cost the same.
	fullWork work = "full"
	// noWork answers each frame without decoding it, which leaves only its transfer.
	noWork work = "none"
)

// Rig changes the engine of a worker that the benchmark started, and leaves any other alone.
func Rig(engine *video.Engine) {
	wanted := work(os.Getenv(workVariable))
	if wanted != fullWork && wanted != noWork {
		return
	}
	newFinder, newDecoder := engine.NewFinder, engine.NewDecoder
	engine.NewFinder = func() (video.Finder, error) {
		finder, err := newFinder()
		if err != nil {
			return nil, err
		}
		return thoroughFinder{finder}, nil
	}
	if wanted == noWork {
		trial := assets.Sample()[0].Data
		engine.NewDecoder = func(format codec.Format) (codec.Decoder, error) {
			return &idleDecoder{trial: trial, open: func() (codec.Decoder, error) { return newDecoder(format) }}, nil
		}
	}
}

type thoroughFinder struct{ video.Finder }

func (f thoroughFinder) Begin(settings facedetect.Settings) video.Search {
	settings.Sparse = false
	return blankSearch{f.Finder.Begin(settings)}
}

// blankSearch answers at once for a frame that has no pixels.
type blankSearch struct{ video.Search }

func (s blankSearch) Add(frame *codec.Frame) ([]facedetect.Result, error) {
	if frame.Y.Pix == nil {
		return []facedetect.Result{{PTS: frame.PTS, Width: 1, Height: 1}}, nil
	}
	return s.Search.Add(frame)
}

// idleDecoder gives frames with no pixels, except for the trial that a node must pass before it gets work.
type idleDecoder struct {
	trial []byte
	open  func() (codec.Decoder, error)
	real  codec.Decoder
}

func (d *idleDecoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) (err error) {
	if d.real == nil && bytes.Equal(unit.Data, d.trial) {
		if d.real, err = d.open(); err != nil {
			return err
		}
	}
	if d.real != nil {
		return d.real.Decode(unit, receive)
	}
	return receive(&codec.Frame{PTS: unit.PTS})
}

func (d *idleDecoder) Flush(receive func(*codec.Frame) error) error {
	if d.real == nil {
		return nil
	}
	return d.real.Flush(receive)
}

func (d *idleDecoder) Close() {
	if d.real != nil {
		d.real.Close()
	}
}
