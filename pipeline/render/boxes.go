package render

import (
	"image"
	"image/color"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// The colours of web/ui/src/media/paint.ts, so that a track looks the same burned in as in a browser.
var (
	colours = []color.RGBA{
		{0x3d, 0xfc, 0x9a, 0xff}, {0x38, 0xd5, 0xff, 0xff}, {0xff, 0xe1, 0x4d, 0xff},
		{0xff, 0x8a, 0xe2, 0xff}, {0xb6, 0xa4, 0xff, 0xff}, {0xb4, 0xf5, 0x3c, 0xff},
	}
	ink = color.RGBA{0x0b, 0x0e, 0x14, 0xff}
)

// mark draws a face's box and, unless that would hide a crowd of small faces, its label.
func (p *painter) mark(frame *codec.Frame, face facedetect.Face) {
	// Colour is sampled every other pixel, so only even measures have clean edges.
	even := func(x float32) int { return floor(x/2+0.5) * 2 }
	line := max(2, even(float32(frame.Y.Height)/300))
	b := face.Box
	inner := image.Rect(even(b[0]), even(b[1]), even(b[0]+b[2]), even(b[1]+b[3]))
	outer := inner.Inset(-line)
	colour := colours[uint(face.Track-1)%uint(len(colours))]
	fill(frame, image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), colour)
	fill(frame, image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y), colour)
	fill(frame, image.Rect(outer.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), colour)
	fill(frame, image.Rect(inner.Max.X, inner.Min.Y, outer.Max.X, inner.Max.Y), colour)

	height := 10 * line
	if inner.Dx() < height {
		return
	}
	text := strconv.Itoa(face.Track)
	if face.Attributes != nil && face.Clear() && face.Smile >= 0.5 {
		text += "  smiling"
	}
	letters := p.labels.draw(text, height)
	corner := image.Pt(max(outer.Min.X, 0), outer.Min.Y-height)
	if corner.Y < 0 {
		corner.Y = outer.Max.Y
	}
	tag := letters.Rect.Add(corner)
	fill(frame, tag, colour)
	dark, _, _ := levels(frame, ink)
	tag = tag.Intersect(image.Rect(0, 0, frame.Y.Width, frame.Y.Height))
	for y := tag.Min.Y; y < tag.Max.Y; y++ {
		for x, row := tag.Min.X, frame.Y.Row(y); x < tag.Max.X; x++ {
			row[x] = blend(row[x], dark, int32(letters.AlphaAt(x-corner.X, y-corner.Y).A))
		}
	}
}

func fill(frame *codec.Frame, area image.Rectangle, colour color.RGBA) {
	y, u, v := levels(frame, colour)
	half := image.Rectangle{area.Min.Div(2), area.Max.Div(2)}
	fillPlane(frame.Y, area, y)
	fillPlane(frame.U, half, u)
	fillPlane(frame.V, half, v)
}

func fillPlane(plane codec.Plane, area image.Rectangle, level byte) {
	area = area.Intersect(image.Rect(0, 0, plane.Width, plane.Height))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x, row := area.Min.X, plane.Row(y); x < area.Max.X; x++ {
			row[x] = level
		}
	}
}

func levels(frame *codec.Frame, colour color.RGBA) (y, u, v byte) {
	y, u, v = color.RGBToYCbCr(colour.R, colour.G, colour.B)
	if frame.FullRange {
		return y, u, v
	}
	return byte(16 + int(y)*219/255), byte(16 + int(u)*224/255), byte(16 + int(v)*224/255)
}

// labels sets text, in a typeface that it keeps for as long as the size stays the same.
type labels struct {
	height   int
	typeface font.Face
}

func (l *labels) draw(text string, height int) *image.Alpha {
	if l.height != height {
		bold, _ := opentype.Parse(gobold.TTF) // Neither call can fail on a font that is built in.
		l.typeface, _ = opentype.NewFace(bold, &opentype.FaceOptions{Size: 0.7 * float64(height), DPI: 72})
		l.height = height
	}
	margin := height / 4
	width := (font.MeasureString(l.typeface, text).Ceil() + 2*margin + 1) &^ 1
	letters := image.NewAlpha(image.Rect(0, 0, width, height))
	(&font.Drawer{Dst: letters, Src: image.Opaque, Face: l.typeface, Dot: fixed.P(margin, height*3/4)}).DrawString(text)
	return letters
}
