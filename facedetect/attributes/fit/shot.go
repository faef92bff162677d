package fit

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// shot is one way to show a photo's face, as a camera might have seen it.
type shot struct {
	// height is that of the face, in pixels.
	height float64
	// detail, if set, is the height to which the face is shrunk on the way.
	detail float64
	// quality, if set, is that of a pass through JPEG.
	quality int
	// gamma, if set, darkens or lightens. noise is the deviation of the grain.
	gamma, noise float64
	// tight greys out all but the face.
	tight bool
}

// randomShot takes its detail from another photo, so that sharpness says nothing of a photo's dataset.
func randomShot(random *rand.Rand, other *photo) shot {
	return shot{
		height: 44 * math.Pow(2.6, random.Float64()), detail: float64(other.box[3]),
		quality: 25 + random.IntN(70), gamma: math.Exp(random.NormFloat64() / 4), noise: 4 * random.Float64(),
		tight: random.IntN(2) == 0,
	}
}

// take gives a frame with the face in the middle, and its box.
func (s shot) take(p *photo, random *rand.Rand) (*codec.Frame, facedetect.Box, error) {
	picture, box := p.image, p.box
	if s.detail != 0 && s.detail < float64(box[3]) {
		picture, box = centred(picture, box, s.detail)
	}
	canvas, box := centred(picture, box, s.height)
	if s.tight {
		face := image.Rect(int(box[0]), int(box[1]), int(box[0]+box[2]), int(box[1]+box[3])).Inset(-int(box[3] / 25))
		whole := canvas
		canvas = grey(whole.Rect.Dx())
		draw.Draw(canvas, face, whole, face.Min, draw.Src)
	}
	s.expose(canvas, random)
	if s.quality != 0 {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, canvas, &jpeg.Options{Quality: s.quality}); err != nil {
			return nil, box, err
		}
		decoded, err := jpeg.Decode(&file)
		if err != nil {
			return nil, box, err
		}
		draw.Draw(canvas, canvas.Rect, decoded, image.Point{}, draw.Src)
	}
	return frameOf(canvas), box, nil
}

func (s shot) expose(canvas *image.RGBA, random *rand.Rand) {
	if s.gamma == 0 {
		return
	}
	var curve [256]float64
	for i := range curve {
		curve[i] = 255 * math.Pow(float64(i)/255, s.gamma)
	}
	for pixel := 0; pixel < len(canvas.Pix); pixel += 4 {
		grain := s.noise * random.NormFloat64()
		for i := pixel; i < pixel+3; i++ {
			canvas.Pix[i] = uint8(min(max(curve[canvas.Pix[i]]+grain, 0), 255))
		}
	}
}

// centred scales a face to a height, in the middle of a square with room for the mesh's crop.
func centred(picture image.Image, box facedetect.Box, height float64) (*image.RGBA, facedetect.Box) {
	side, scale := 2*int(0.8*height), float32(height)/box[3]
	placed := facedetect.Box{(float32(side) - box[2]*scale) / 2, (float32(side) - box[3]*scale) / 2, box[2] * scale, box[3] * scale}
	canvas := grey(side)
	scaleInto(canvas, picture, float64(scale), float64(placed[0]-box[0]*scale), float64(placed[1]-box[1]*scale))
	return canvas, placed
}

func scaleInto(canvas *image.RGBA, picture image.Image, scale, x, y float64) {
	draw.BiLinear.Transform(canvas, f64.Aff3{scale, 0, x, 0, scale, y}, picture, picture.Bounds(), draw.Src, nil)
}

func grey(side int) *image.RGBA {
	canvas := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.Draw(canvas, canvas.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	return canvas
}
