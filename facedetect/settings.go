package facedetect

import (
	"fmt"
	"time"
)

// Mode says how often the whole picture is scanned.
type Mode string

// The thesis's two modes.
const (
	// Video scans a few frames and tracks faces in between.
	Video Mode = "video"
	// Static scans every frame.
	Static Mode = "static"
)

// Settings travel with a GOP: its results depend on its bytes, on these and on nothing else.
type Settings struct {
	Mode Mode `json:"mode"`
	// MinFace is the height of the smallest face to find, as a share of the picture's shorter side.
	// Zero means the model's own default.
	MinFace float64 `json:"min_face"`
	// Lookahead is how much later video a frame's result may wait for.
	Lookahead time.Duration `json:"lookahead"`
	// Attributes reads each face's pose, smile and eyes.
	Attributes bool `json:"attributes"`
	// Careful is for hiding faces, where a miss costs far more than a false find.
	Careful bool `json:"careful"`
	// Sparse scans less often, for a cluster that would otherwise shed frames. Careful overrides it.
	Sparse bool `json:"sparse"`
	// Probe asks for a [Probe] of the GOP's first frame. Sparse overrides it.
	Probe bool `json:"probe,omitempty"`
}

// DefaultSettings suit a camera at an event.
func DefaultSettings() Settings {
	return Settings{Mode: Video, Lookahead: 500 * time.Millisecond, Attributes: true}
}

// Limits of Settings.
const (
	smallestMinFace  = 0.01
	longestLookahead = 5 * time.Second
)

// Validate says what is wrong with the settings, if anything.
func (s Settings) Validate() error {
	minFaceInRange := s.MinFace >= smallestMinFace && s.MinFace <= 1
	switch {
	case s.Mode != Video && s.Mode != Static:
		return fmt.Errorf("mode %q is unknown: use %s or %s", s.Mode, Video, Static)
	case s.MinFace != 0 && !minFaceInRange:
		return fmt.Errorf("min_face %v is out of range: give a share of the picture's shorter side from %v to 1, such as 0.04", s.MinFace, smallestMinFace)
	case s.Lookahead < 0 || s.Lookahead > longestLookahead:
		return fmt.Errorf("lookahead %v is out of range: give a time from 0 to %v, such as 500ms", s.Lookahead, longestLookahead)
	}
	return nil
}
