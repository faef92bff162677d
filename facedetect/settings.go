package facedetect

import "time"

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
}

// DefaultSettings suit a camera at an event.
func DefaultSettings() Settings {
	return Settings{Mode: Video, Lookahead: 500 * time.Millisecond}
}
