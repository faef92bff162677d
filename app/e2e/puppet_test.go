package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

const (
	portraitFile = "../../assets/scene/portraits/astronaut.png"
	// These are read off the portrait, in its pixels. The line through its pupils slopes by portraitRoll degrees.
	portraitHeight, portraitRoll = 112, 3.0
	portraitCentre               = 224 + 119i
	// An eyeball's radius is 11/63 of the 43.4 pixels between the pupils.
	eyeball = 7.6
)

var portraitEyes = []struct{ middle, pupil complex128 }{{202.8 + 101.7i, 203.4 + 101i}, {247.4 + 103.8i, 246.7 + 103.3i}}

// pose is what a puppet does in one frame.
type pose struct {
	// roll is clockwise from level, and gaze to the picture's right and up, in degrees.
	roll, gazeYaw, gazePitch float64
	// painted replaces the portrait's own eyes, which look at the camera.
	painted, shut bool
}

// puppet is a clip of one portrait that drifts about, and whose roll and eyes are known in every frame.
type puppet struct {
	// height is that of the face. It is 96 if zero.
	height float64
	frames int
	pose   func(frame int) pose
}

// mp4 has 15 frames a second, and one keyframe a second.
func (p puppet) mp4(t *testing.T) string {
	t.Helper()
	file, err := os.ReadFile(portraitFile)
	require.NoError(t, err, "make setup fetches the portraits")
	portrait, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)

	const side = 256
	var pixels bytes.Buffer
	scale := cmp.Or(p.height, 96) / portraitHeight
	for frame := range p.frames {
		pose := p.pose(frame)
		turn := cmplx.Rect(scale, (pose.roll-portraitRoll)*math.Pi/180)
		shift := side/2*(1+1i) + cmplx.Rect(20*scale, float64(frame)/5) - portraitCentre*turn
		picture := image.NewRGBA(image.Rect(0, 0, side, side))
		face := pose.applyTo(portrait)
		draw.BiLinear.Transform(picture, f64.Aff3{real(turn), -imag(turn), real(shift), imag(turn), real(turn), imag(shift)}, face, face.Rect, draw.Src, nil)
		pixels.Write(picture.Pix)
	}
	path := filepath.Join(t.TempDir(), "puppet.mp4")
	arguments := fmt.Sprintf("-v error -f rawvideo -pix_fmt rgb0 -s %dx%[1]d -r 15 -i - -pix_fmt yuv420p -preset superfast -crf 20 -threads 1 -g 15 -sc_threshold 0", side)
	ffmpeg := exec.CommandContext(t.Context(), "ffmpeg", append(strings.Fields(arguments), path)...)
	ffmpeg.Stdin = &pixels
	output, err := ffmpeg.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}

func (p pose) applyTo(portrait image.Image) *image.RGBA {
	face := image.NewRGBA(image.Rect(104, 0, 344, 240))
	draw.Draw(face, face.Rect, portrait, face.Rect.Min, draw.Src)
	if !p.painted && !p.shut {
		return face
	}
	sine := func(degrees float64) float64 { return math.Sin(degrees * math.Pi / 180) }
	for _, eye := range portraitEyes {
		pupil := eye.pupil + complex(eyeball*sine(p.gazeYaw), -eyeball*sine(p.gazePitch))
		for y := int(imag(eye.middle)) - 9; y < int(imag(eye.middle))+9; y++ {
			for x := int(real(eye.middle)) - 14; x < int(real(eye.middle))+14; x++ {
				at := complex(float64(x)+0.5, float64(y)+0.5)
				face.SetRGBA(x, y, p.eyeColour(face.RGBAAt(x, y), at-eye.middle, at-pupil))
			}
		}
	}
	return face
}

// eyeColour paints one pixel: a white and an iris between the lids, or a lid with lashes along its lower edge.
func (p pose) eyeColour(old color.RGBA, fromMiddle, fromPupil complex128) color.RGBA {
	x, y := real(fromMiddle), imag(fromMiddle)
	inside := func(width, height float64) float64 { return (1-math.Hypot(x/width, y/height))*height + 0.5 }
	if p.shut {
		lid := blend(old, color.RGBA{200, 165, 138, 255}, inside(12.5, 7.5)/1.5)
		return blend(lid, color.RGBA{60, 42, 30, 255}, min(1.4-math.Abs(y-3+x*x/35), 10-math.Abs(x)))
	}
	ball := blend(color.RGBA{205, 192, 182, 255}, color.RGBA{60, 42, 20, 255}, 4.5-cmplx.Abs(fromPupil))
	return blend(old, ball, inside(8.5, 3.6))
}

func blend(under, over color.RGBA, share float64) color.RGBA {
	share = min(max(share, 0), 1)
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-share) + float64(b)*share) }
	return color.RGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 255}
}
