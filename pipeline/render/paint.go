package render

import (
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	// padding is added on each side of a face, as a share of its size. It takes in hair, ears and chin.
	padding = 0.3
	// roundness is the radius of a mask's corners, and feather the width of the soft edge that lies
	// outside it, as shares of its shorter side.
	roundness = 0.45
	feather   = 0.12
	// mostMasked, in whole pictures, bounds the work that a result can cause. Past it all is blurred.
	mostMasked = 8
)

// painter paints on upright frames. It keeps its working memory from one to the next.
type painter struct {
	blurrer blurrer
	labels  labels
}

func (p *painter) paint(frame *codec.Frame, marks Marks, options Options) {
	width, height := float32(frame.Y.Width), float32(frame.Y.Height)
	whole := shape{box: facedetect.Box{0, 0, width, height}}
	known := marks.fit(frame)
	hiding := options.Style != Boxes && options.Style != Plain
	if hiding && !known {
		p.blurrer.blur(frame, whole)
		return
	}
	for _, area := range options.Areas {
		if area.Validate() != nil {
			p.blurrer.blur(frame, whole)
			return
		}
		p.blurrer.blur(frame, shape{box: scaled(facedetect.Box(area), width, height)})
	}
	switch {
	case hiding:
		for _, mask := range marks.Masks {
			box := padded(mask, padding)
			side := min(box[2], box[3])
			p.blurrer.blur(frame, shape{box: box, radius: roundness * side, feather: feather * side})
		}
	case options.Style == Boxes && known:
		for _, face := range marks.Faces {
			p.mark(frame, face)
		}
	}
}

// fit reports whether the marks are a sound result for this frame. No comparison holds for NaN.
func (m Marks) fit(frame *codec.Frame) bool {
	if m.Width != frame.Y.Width || m.Height != frame.Y.Height || len(m.Masks) < len(m.Faces) {
		return false
	}
	reach, masked := float32(4*max(m.Width, m.Height)), float32(0)
	for _, b := range m.Masks {
		if sound := max(b[0], -b[0], b[1], -b[1], b[2], b[3]) <= reach && b[2] > 0 && b[3] > 0; !sound {
			return false
		}
		masked += b[2] * b[3]
	}
	return masked <= mostMasked*float32(m.Width*m.Height)
}
