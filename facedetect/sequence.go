package facedetect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Sequence finds the faces in one GOP. After an error it can only be closed.
type Sequence struct {
	minFace  float32
	schedule schedule
	cuts     cutFinder
	tracker  tracker

	// held are the frames whose results a later scan may still revise, oldest first.
	held    []heldFrame
	added   int
	lastPTS time.Duration
	ready   []Result
}

type heldFrame struct {
	picture
	frame *codec.Frame
	index int
	// time is on the schedule's clock, which only rises.
	time time.Duration
}

// Begin starts a GOP, with settings that have passed Validate.
func (d *Detector) Begin(settings Settings) *Sequence {
	return &Sequence{
		minFace:  float32(cmp.Or(settings.MinFace, d.arch.minFace)),
		schedule: newSchedule(settings),
		tracker:  tracker{detector: d},
	}
}

// Add takes the next frame in display order, and retains it for as long as it needs it.
// It returns the results that are now ready, in order.
func (s *Sequence) Add(frame *codec.Frame) ([]Result, error) {
	if min(frame.Y.Width, frame.Y.Height, frame.U.Width, frame.U.Height, frame.V.Width, frame.V.Height) < 1 {
		return nil, fmt.Errorf("cannot look for faces in a %dx%d frame with an empty plane", frame.Y.Width, frame.Y.Height)
	}
	pic := upright(frame)
	cut := s.cuts.isCut(&pic)
	if cut {
		if err := s.endShot(); err != nil {
			return nil, err
		}
	}
	if s.added > 0 {
		s.schedule.advance(frame.PTS - s.lastPTS)
	}
	if cut {
		s.schedule.startShot()
	}
	frame.Retain()
	s.held = append(s.held, heldFrame{pic, frame, s.added, s.schedule.now})
	s.added, s.lastPTS = s.added+1, frame.PTS

	s.tracker.follow(&pic)
	if s.schedule.wantsScan(s.held[0].time, len(s.held)) {
		if err := s.scan(); err != nil {
			return nil, err
		}
	}
	for len(s.held) > 0 && s.schedule.mustRelease(s.held[0].time, len(s.held)) {
		s.release(1)
	}
	return s.takeReady(), nil
}

// End returns the results that are still owed.
func (s *Sequence) End() ([]Result, error) {
	if err := s.endShot(); err != nil {
		return nil, err
	}
	return s.takeReady(), nil
}

// Close releases the frames still held, whether or not End was called.
func (s *Sequence) Close() {
	for _, h := range s.held {
		h.frame.Release()
	}
	s.held = nil
}

func (s *Sequence) endShot() error {
	if len(s.held) > 0 && s.schedule.wantsLastScan() {
		if err := s.scan(); err != nil {
			return err
		}
	}
	s.release(len(s.held))
	s.tracker.tracks = nil
	return nil
}

// scan searches the latest frame, which settles all those held.
func (s *Sequence) scan() error {
	bounds := s.held[0].bounds()
	if err := s.tracker.scan(s.held, s.minFace*min(bounds[2], bounds[3])); err != nil {
		return err
	}
	s.schedule.noteScan()
	s.release(len(s.held))
	return nil
}

// release makes results of the oldest frames held.
func (s *Sequence) release(count int) {
	for i := range count {
		h := &s.held[i]
		width, height := h.frame.UprightSize()
		s.ready = append(s.ready, Result{PTS: h.frame.PTS, Width: width, Height: height, Faces: s.tracker.release(h)})
		h.frame.Release()
	}
	s.held = slices.Delete(s.held, 0, count)
}

func (s *Sequence) takeReady() []Result {
	ready := s.ready
	s.ready = nil
	return ready
}
