package video

import (
	"cmp"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	interval  = 40 * time.Millisecond
	gopLength = 10
)

// What a fake unit's first byte does to a decoder.
const (
	sound byte = iota
	damaged
	undecodable
	deadly
)

// unitAt is the nth unit of a stream in which each pair of frames after a keyframe comes in reverse.
func unitAt(n int, nature byte) codec.AccessUnit {
	shown := n
	if inGOP := n % gopLength; inGOP > 0 && inGOP < gopLength-1 {
		shown += inGOP%2*2 - 1
	}
	unit := codec.AccessUnit{Data: []byte{nature}, PTS: time.Duration(shown+1) * interval, DTS: time.Duration(n) * interval}
	if n%gopLength == 0 {
		unit.Key, unit.Format = true, &codec.Format{Codec: "fake"}
	}
	return unit
}

// faceAt is where the one face is in the frame with this time. It drifts, so a result shows which frame it is for.
func faceAt(pts time.Duration) facedetect.Box {
	return facedetect.Box{float32(pts/interval) / 16, 10, 50, 50}
}

// machine stands for FFmpeg and OpenCV.
type machine struct {
	// perFrame is how long decoding takes.
	perFrame atomic.Int64
	decoded  atomic.Int64
	// perProbe is how long a probe takes.
	perProbe time.Duration
	probes   atomic.Int64
	// These are the times of the first and last frames that began a sparse search.
	firstSparse, lastSparse time.Duration
	// crash is called for a deadly unit.
	crash func()
	// open counts the frames, decoders and searches that have not been let go of.
	open atomic.Int64
}

func (m *machine) setPace(perFrame time.Duration) { m.perFrame.Store(int64(perFrame)) }

func (m *machine) engine() *Engine {
	return &Engine{
		NewDecoder: func(codec.Format) (codec.Decoder, error) {
			m.open.Add(1)
			return &fakeDecoder{machine: m}, nil
		},
		NewFinder: func() (Finder, error) { return m, nil },
	}
}

type fakeDecoder struct {
	*machine
	held []time.Duration
}

func (d *fakeDecoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	d.decoded.Add(1)
	time.Sleep(time.Duration(d.perFrame.Load()))
	switch unit.Data[0] {
	case damaged:
		return nil
	case undecodable:
		return errors.New("no such decoder")
	case deadly:
		d.crash()
	}
	if d.held = append(d.held, unit.PTS); len(d.held) < 2 {
		return nil
	}
	earlier := min(d.held[0], d.held[1])
	d.held = []time.Duration{max(d.held[0], d.held[1])}
	return receive(d.frame(earlier))
}

func (d *fakeDecoder) Flush(receive func(*codec.Frame) error) error {
	if len(d.held) == 0 {
		return nil
	}
	return receive(d.frame(d.held[0]))
}

func (d *fakeDecoder) frame(pts time.Duration) *codec.Frame {
	d.open.Add(1)
	return &codec.Frame{PTS: pts, Free: func() { d.open.Add(-1) }}
}

func (d *fakeDecoder) Close() { d.open.Add(-1) }

func (m *machine) Close() {}

func (m *machine) Begin(settings facedetect.Settings) Search {
	m.open.Add(1)
	if settings.Probe {
		m.probes.Add(1)
		time.Sleep(m.perProbe)
	}
	return &fakeSearch{machine: m, sparse: settings.Sparse}
}

// fakeSearch holds frames back in threes, as looking ahead does.
type fakeSearch struct {
	*machine
	sparse bool
	held   []*codec.Frame
}

func (s *fakeSearch) Add(frame *codec.Frame) ([]facedetect.Result, error) {
	if s.sparse {
		s.firstSparse, s.lastSparse, s.sparse = cmp.Or(s.firstSparse, frame.PTS), max(s.lastSparse, frame.PTS), false
	}
	frame.Retain()
	if s.held = append(s.held, frame); len(s.held) < 3 {
		return nil, nil
	}
	return s.End()
}

func (s *fakeSearch) End() (results []facedetect.Result, _ error) {
	for _, frame := range s.held {
		results = append(results, facedetect.Result{
			PTS: frame.PTS, Width: 640, Height: 360, Faces: []facedetect.Face{{Track: 7, Box: faceAt(frame.PTS), Score: 0.9}},
		})
		frame.Release()
	}
	s.held = nil
	return results, nil
}

func (s *fakeSearch) Close() {
	_, _ = s.End()
	s.open.Add(-1)
}

type fakeFile struct {
	length int
	read   atomic.Int64
	edit   func(n int, unit *codec.AccessUnit)
	end    error
}

func (f *fakeFile) Read() (codec.AccessUnit, error) {
	n := int(f.read.Load())
	if n == f.length {
		return codec.AccessUnit{}, cmp.Or(f.end, io.EOF)
	}
	f.read.Add(1)
	unit := unitAt(n, sound)
	if f.edit != nil {
		f.edit(n, &unit)
	}
	return unit, nil
}
