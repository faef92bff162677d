package attributes

import (
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

// Below these likenesses a face has changed enough to want a new mesh, and too much for the old one to fit.
const changedLikeness, lostLikeness = 0.85, 0.6

// subject is a face that is being read. The mesh gives its yaw, pitch and smile a few times a second,
// and a lock carries the mesh through the frames in between, for the roll and the eyes.
type subject struct {
	box facedetect.Box
	// head and lock are nil while the mesh has no hold on the face.
	head     *gauge.Head
	lock     *gauge.Lock
	likeness float64
	smile    float64
	// sinceMesh is the video's time since the mesh last ran.
	sinceMesh time.Duration
}

func newSubject() *subject { return &subject{sinceMesh: math.MaxInt64} }

// follow moves on to the next frame.
func (s *subject) follow(frame *codec.Frame, box facedetect.Box, interval time.Duration) {
	if s.lock != nil {
		s.head, s.likeness = s.lock.Follow(frame, gauge.Centre(box)-gauge.Centre(s.box))
		if s.likeness < lostLikeness || !s.head.Fills(box) {
			s.head, s.lock = nil, nil
		}
	}
	s.box, s.sinceMesh = box, min(s.sinceMesh, time.Hour)+min(interval, time.Hour)
}

func (s *subject) wantsMesh(b budget) bool {
	if s.head == nil || s.likeness < changedLikeness {
		return s.sinceMesh >= b.shortestGap
	}
	return s.sinceMesh >= b.longestGap
}

// crop goes back to the box for an unclear face, on which the mesh would wander off.
func (s *subject) crop() gauge.Crop {
	if s.head != nil && s.head.Clear() {
		return s.head.Crop()
	}
	return gauge.CropAround(s.box)
}

// renew takes what the mesh found. If that is nothing, the old mesh serves for as long as it fits.
func (s *subject) renew(frame *codec.Frame, head *gauge.Head) {
	s.sinceMesh = 0
	if head != nil && head.Fills(s.box) {
		s.head, s.lock, s.likeness = head, gauge.NewLock(frame, head), 1
		s.smile = coefficients().Smiling(frame, head)
	}
}

func (s *subject) attributes(frame *codec.Frame) *facedetect.Attributes {
	if s.head == nil {
		return nil
	}
	c := coefficients()
	yaw, pitch, roll := c.Pose(s.head)
	read := &facedetect.Attributes{
		Yaw: round(yaw, 10), Pitch: round(pitch, 10), Roll: round(roll, 10),
		Smile: round(s.smile, 100), EyesOpen: round(c.EyesOpen(frame, s.head), 100), Clarity: round(s.head.Clarity, 100),
	}
	if read.EyesOpen >= 0.5 && read.Clear() {
		yaw, pitch := c.Gaze(frame, s.head)
		read.Gaze = &[2]float32{round(yaw, 10), round(pitch, 10)}
	}
	return read
}

// round keeps results short in print. Adding zero turns -0 into 0.
func round(x, stepsPerUnit float64) float32 {
	return float32(math.Round(x*stepsPerUnit)/stepsPerUnit + 0)
}
