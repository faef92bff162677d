package attributes

import (
	"errors"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

// Search finds the faces in one GOP. It gives one result for each frame, in order and possibly late.
type Search interface {
	Add(*codec.Frame) ([]facedetect.Result, error)
	End() ([]facedetect.Result, error)
	Close()
}

// Sequence is a Search that adds attributes to the faces of another. It leaves Blink to [Blinks].
// After an error it can only be closed.
type Sequence struct {
	search Search
	mesh   *gauge.Mesh
	budget budget

	// waiting are the frames whose results are still to come, oldest first.
	waiting  []*codec.Frame
	lastPTS  time.Duration
	subjects map[int]*subject
}

// Begin starts a GOP. The Sequence takes the search over, and closes it.
func (r *Reader) Begin(settings facedetect.Settings, search Search) *Sequence {
	return &Sequence{search: search, mesh: &r.mesh, budget: newBudget(settings)}
}

// Add takes the next frame in display order, and retains it until its result is ready.
func (s *Sequence) Add(frame *codec.Frame) ([]facedetect.Result, error) {
	frame.Retain()
	s.waiting = append(s.waiting, frame)
	return s.complete(s.search.Add(frame))
}

// End returns the results that are still owed.
func (s *Sequence) End() ([]facedetect.Result, error) { return s.complete(s.search.End()) }

// Close releases the frames still held, whether or not End was called.
func (s *Sequence) Close() {
	s.search.Close()
	s.release(len(s.waiting))
}

func (s *Sequence) complete(results []facedetect.Result, err error) ([]facedetect.Result, error) {
	if err != nil {
		return nil, err
	}
	if len(results) > len(s.waiting) {
		return nil, errors.New("the face detector gave more results than it had frames")
	}
	for i, result := range results {
		if err := s.read(s.waiting[i], result.Faces); err != nil {
			return nil, err
		}
	}
	s.release(len(results))
	return results, nil
}

func (s *Sequence) release(count int) {
	for _, frame := range s.waiting[:count] {
		frame.Release()
	}
	s.waiting = slices.Delete(s.waiting, 0, count)
}

func (s *Sequence) read(frame *codec.Frame, faces []facedetect.Face) error {
	// A file's timestamps may stand still, and its meshes must age all the same.
	const shortestInterval = time.Second / 120
	interval := max(frame.PTS-s.lastPTS, shortestInterval)
	s.lastPTS = frame.PTS

	before := s.subjects
	chosen, runs := s.budget.choose(faces, before)
	s.subjects = make(map[int]*subject, len(chosen))
	for _, face := range chosen {
		subject, known := before[face.Track]
		if !known || s.budget.longestGap == 0 {
			subject = newSubject()
		}
		s.subjects[face.Track] = subject
		subject.follow(frame, face.Box, interval)
		if subject.wantsMesh(s.budget) {
			head, err := s.mesh.Find(frame, subject.crop(), runs)
			if err != nil {
				return err
			}
			subject.renew(frame, head)
		}
		face.Attributes = subject.attributes(frame)
	}
	return nil
}
