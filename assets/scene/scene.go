// Package scene renders test clips of moving portraits, and knows where each face is in every frame.
package scene

import (
	"cmp"
	"image"
	"math"
)

// Clip describes a clip in which portraits circle side by side without touching. It loops without a jump.
type Clip struct {
	// Faces is the number of portraits. With none the room is empty.
	Faces int
	// Width and Height must be even. They are 640 and 360 if zero.
	Width, Height int
	// FPS is 15 if zero, and Seconds is 2.
	FPS, Seconds int
	// GOP is the number of frames from one keyframe to the next, and a second's worth if zero.
	GOP int
	// BFrames is the number of B-frames between other frames. Without any the clip is Constrained Baseline.
	BFrames int
}

// Box is x, y, width and height, in pixels.
type Box [4]float64

// IoU is the area that two boxes share over the area that they cover.
func (b Box) IoU(other Box) float64 {
	overlap := func(axis int) float64 {
		return max(0, min(b[axis]+b[axis+2], other[axis]+other[axis+2])-max(b[axis], other[axis]))
	}
	shared := overlap(0) * overlap(1)
	return shared / (b[2]*b[3] + other[2]*other[3] - shared)
}

// Frames is the length of the clip.
func (c Clip) Frames() int {
	c = c.withDefaults()
	return c.FPS * c.Seconds
}

// Boxes returns the faces in a frame, from left to right. Frames past the end are those of later laps.
func (c Clip) Boxes(frame int) []Box {
	c = c.withDefaults()
	boxes := make([]Box, c.Faces)
	for i := range boxes {
		boxes[i] = portraits[i%len(portraits)].faceIn(c.card(i, frame))
	}
	return boxes
}

func (c Clip) withDefaults() Clip {
	c.Width, c.Height = cmp.Or(c.Width, 640), cmp.Or(c.Height, 360)
	c.FPS, c.Seconds = cmp.Or(c.FPS, 15), cmp.Or(c.Seconds, 2)
	c.GOP = cmp.Or(c.GOP, c.FPS)
	return c
}

// card returns where a portrait is drawn: on an ellipse within its own column of the picture.
func (c Clip) card(index, frame int) image.Rectangle {
	const (
		secondsPerTurn = 4
		// Speed is in card widths a second: a brisk walk, of a little over one face width.
		speed = 0.5
	)
	column, height := float64(c.Width)/float64(c.Faces), float64(c.Height)
	side := math.Floor(min(0.75*column, 0.55*height))
	turns := max(1, c.Seconds/secondsPerTurn)
	reach := speed * side * float64(c.Seconds) / float64(turns) / (2 * math.Pi)
	angle := 2*math.Pi*float64(turns*(frame%c.Frames()))/float64(c.Frames()) + 2*float64(index)
	roomX, roomY := (column-side)/2, (height-side)/2
	x := int(float64(index)*column + roomX + min(roomX, reach)*math.Sin(angle))
	y := int(roomY + min(roomY, reach)*math.Cos(angle))
	return image.Rect(x, y, x+int(side), y+int(side))
}
