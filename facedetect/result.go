// Package facedetect finds faces in the frames of a GOP and follows them from frame to frame.
package facedetect

import "time"

// A new topology gets a copy of this file without the rest of the package, so it must compile alone.

// Box is x, y, width and height in pixels of the upright picture.
type Box [4]float32

// IoU is the area that two boxes share, as a fraction of the area that they cover.
func (b Box) IoU(other Box) float32 {
	width := min(b[0]+b[2], other[0]+other[2]) - max(b[0], other[0])
	height := min(b[1]+b[3], other[1]+other[3]) - max(b[1], other[1])
	if width <= 0 || height <= 0 {
		return 0
	}
	shared := width * height
	return shared / (b[2]*b[3] + other[2]*other[3] - shared)
}

// Face is one face in one frame.
type Face struct {
	// Track is the same for one face in every frame of a GOP. It starts at 1.
	Track int     `json:"track"`
	Box   Box     `json:"box"`
	Score float32 `json:"score"`
	// Attributes is nil for a face that was not read.
	*Attributes
}

// Attributes are what was read from a face. Angles are in degrees.
type Attributes struct {
	// Yaw is positive toward the picture's right, Pitch upward and Roll clockwise.
	Yaw   float32 `json:"yaw"`
	Pitch float32 `json:"pitch"`
	Roll  float32 `json:"roll"`
	// Smile and EyesOpen run from 0 to 1, with 0.5 as the boundary.
	Smile    float32 `json:"smile"`
	EyesOpen float32 `json:"eyes_open"`
	// Blink is set in one frame for each blink: that in which the eyes are open again.
	Blink bool `json:"blink"`
	// Gaze is the yaw and pitch of the line of sight. It is nil while the eyes are shut or unclear.
	Gaze *[2]float32 `json:"gaze,omitempty"`
	// Clarity runs from 0 to 1. Under 0.5 the face is smeared or covered: its pose is rough, and Smile
	// and EyesOpen stay near 0.4 and 0.6.
	Clarity float32 `json:"clarity"`
}

// Clear reports whether the face could be made out.
func (a *Attributes) Clear() bool { return a.Clarity >= 0.5 }

// Result is what was found in one frame.
type Result struct {
	PTS time.Duration
	// Width and Height are those of the upright picture.
	Width, Height int
	Faces         []Face
	// Probe is set on the first frame of a GOP whose settings ask for one.
	Probe *Probe `json:",omitempty"`
}

// Probe is what one scan at full resolution found. Its faces are measured, and neither followed nor reported.
type Probe struct {
	// Heights are shares of the picture's shorter side.
	Heights []float32
}
