package facedetect

import (
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Sequence finds the faces in one GOP. After an error it can only be closed.
type Sequence struct {
	detector *Detector
	effort   effort
	schedule schedule
	cuts     cutFinder
	tracker  tracker

	// held are the frames whose results the next scan may still revise, oldest first.
	held    []heldFrame
	lastPTS time.Duration
	ready   []Result
}

type heldFrame struct {
	picture
	frame *codec.Frame
	// time is on the schedule's clock.
	time time.Duration
}

// Begin starts a GOP, with settings that have passed Validate.
func (d *Detector) Begin(settings Settings) *Sequence {
	effort := newEffort(settings, d.arch)
	return &Sequence{detector: d, effort: effort, schedule: schedule{effort: effort}, tracker: tracker{effort: effort}}
}

// Add takes the next frame in display order, and retains it for as long as it needs it.
// It returns the results that are now ready, in order.
func (s *Sequence) Add(frame *codec.Frame) ([]Result, error) {
	if min(frame.Y.Width, frame.Y.Height, frame.U.Width, frame.U.Height, frame.V.Width, frame.V.Height) < 1 {
		return nil, fmt.Errorf("cannot look for faces in a %dx%d frame with an empty plane", frame.Y.Width, frame.Y.Height)
	}
	var interval time.Duration
	if s.cuts.started() {
		interval = frame.PTS - s.lastPTS
	}
	s.lastPTS = frame.PTS

	pic := upright(frame)
	cut := s.cuts.isCut(&pic)
	if cut || interval > longestInterval {
		if err := s.settle(); err != nil {
			return nil, err
		}
	}
	s.schedule.advance(interval, s.cuts.change, s.tracker.upsets)
	if cut {
		s.schedule.startShot()
		s.tracker.cut()
	}

	frame.Retain()
	s.held = append(s.held, heldFrame{pic, frame, s.schedule.now})
	s.tracker.follow(&pic)
	if s.schedule.wantsScan(len(s.held)) {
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
	if err := s.settle(); err != nil {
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

// settle finishes the held frames without the help of any later one.
func (s *Sequence) settle() error {
	if len(s.held) == 0 {
		return nil
	}
	if s.schedule.wantsLastScan() {
		return s.scan()
	}
	return s.finish(s.tracker.looseEnds())
}

// finish walks the trails, and releases every frame held.
func (s *Sequence) finish(trails []*trail) error {
	if err := s.detector.walk(trails, s.held, s.schedule.stride(), s.effort.benefit); err != nil {
		return err
	}
	s.release(len(s.held))
	return nil
}

// scan searches the latest frame, which finishes all those held.
func (s *Sequence) scan() error {
	pic := &s.held[len(s.held)-1].picture
	bounds := pic.bounds()
	minHeight := s.effort.minFace * min(bounds[2], bounds[3])
	found, err := s.detector.scan(pic, minHeight, minHeight*s.effort.sizeTolerance)
	if err != nil {
		return err
	}
	found, owners := s.tracker.claim(found)
	if err := s.detector.doubleCheck(pic, found); err != nil {
		return err
	}
	s.schedule.noteScan()
	return s.finish(s.tracker.revise(s.held, found, owners, minHeight*s.effort.sizeTolerance))
}

// release makes results of the oldest frames held.
func (s *Sequence) release(count int) {
	for _, h := range s.held[:count] {
		width, height := h.frame.UprightSize()
		s.ready = append(s.ready, Result{PTS: h.frame.PTS, Width: width, Height: height, Faces: s.tracker.release(h.bounds())})
		h.frame.Release()
	}
	s.held = slices.Delete(s.held, 0, count)
}

func (s *Sequence) takeReady() []Result {
	ready := s.ready
	s.ready = nil
	return ready
}
