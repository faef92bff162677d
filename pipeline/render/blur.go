package render

import (
	"image"
	"math"
	"slices"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// A blur of fixed radius leaves a large face recognisable, and can be partly undone. Here a shape is
// reduced to the means of a few cells, however large it is, and painted afresh from those alone.
const (
	// cellsAcross a square mask leave about two across the face in it.
	cellsAcross = 3.5
	// leastCell, in pixels, keeps a cell from being a single sample of a tiny face.
	leastCell = 8
)

// shape is a box with rounded corners. All within it is replaced, and a soft edge lies outside it.
type shape struct {
	box             facedetect.Box
	radius, feather float32
}

// bounds holds every sample that the shape touches.
func (s shape) bounds() image.Rectangle {
	return image.Rect(floor(s.box[0]-s.feather), floor(s.box[1]-s.feather),
		-floor(-s.box[0]-s.box[2]-s.feather), -floor(-s.box[1]-s.box[3]-s.feather))
}

// span returns the columns of a row that lie within margin of the shape.
func (s shape) span(y int, margin float32) (from, to int) {
	if s.radius == 0 {
		return math.MinInt32, math.MaxInt32 // A plain box fills its bounds.
	}
	reach, dy := s.radius+margin, s.beyondCore(1, y)
	if dy > reach {
		return 0, 0
	}
	inset := s.radius - sqrt(reach*reach-dy*dy)
	return floor(s.box[0] + inset), -floor(inset - s.box[0] - s.box[2])
}

// beyondCore is how far a column (axis 0) or row (axis 1) lies outside the box that joins the corners' centres.
func (s shape) beyondCore(axis, at int) float32 {
	half := s.box[axis+2] / 2
	if beyond := abs(float32(at)+0.5-s.box[axis]-half) - (half - s.radius); beyond > 0 {
		return beyond
	}
	return 0
}

// softEdge is an opacity that falls smoothly from 256 to 0.
var softEdge = func() (opacities [128]int32) {
	for i := range opacities {
		t := 1 - float32(i)/float32(len(opacities)-1)
		opacities[i] = int32(256 * t * t * (3 - 2*t))
	}
	return opacities
}()

// soften lays part of a row over the samples under it, ever fainter across the soft edge. Both start at column x.
func (s shape) soften(under, over []byte, x, y int) {
	const last = len(softEdge) - 1
	dy, stepsPerPixel := s.beyondCore(1, y), float32(last)/s.feather
	for i, sample := range over[:len(under)] {
		dx := s.beyondCore(0, x+i)
		step := int((sqrt(dx*dx+dy*dy) - s.radius) * stepsPerPixel)
		under[i] = blend(under[i], sample, softEdge[min(max(step, 0), last)])
	}
}

// blurrer holds working memory.
type blurrer struct {
	means []int32
	// lines has a line as wide as the shape for each row of cells, in 256ths of a level.
	lines []int32
	row   []byte
}

func (b *blurrer) blur(frame *codec.Frame, s shape) {
	cell := max(sqrt(s.box[2]*s.box[3])/cellsAcross, leastCell)
	b.blurPlane(frame.Y, s, cell)
	half := shape{scaled(s.box, 0.5, 0.5), s.radius / 2, s.feather / 2}
	b.blurPlane(frame.U, half, cell/2)
	b.blurPlane(frame.V, half, cell/2)
}

func (b *blurrer) blurPlane(plane codec.Plane, s shape, cell float32) {
	bounds := s.bounds().Intersect(image.Rect(0, 0, plane.Width, plane.Height))
	if bounds.Empty() {
		return
	}
	width, height := bounds.Dx(), bounds.Dy()
	columns, rows := max(int(float32(width)/cell), 1), max(int(float32(height)/cell), 1)
	b.average(plane, bounds, columns, rows)
	b.stretch(width, columns, rows)

	b.row = resized(b.row, width)
	column := func(x int) int { return min(max(x, bounds.Min.X), bounds.Max.X) - bounds.Min.X }
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		from, to := s.span(y, s.feather)
		solidFrom, solidTo := s.span(y, 0)
		if solidFrom >= solidTo {
			solidFrom, solidTo = to, to
		}
		from, to, solidFrom, solidTo = column(from), column(to), column(solidFrom), column(solidTo)
		b.interpolate(y-bounds.Min.Y, height, rows, from, to)

		samples := plane.Row(y)[bounds.Min.X:bounds.Max.X]
		s.soften(samples[from:solidFrom], b.row[from:], bounds.Min.X+from, y)
		copy(samples[solidFrom:solidTo], b.row[solidFrom:solidTo])
		s.soften(samples[solidTo:to], b.row[solidTo:], bounds.Min.X+solidTo, y)
	}
}

// average takes the mean of each cell.
func (b *blurrer) average(plane codec.Plane, bounds image.Rectangle, columns, rows int) {
	b.means = b.means[:0]
	for row := range rows {
		top, bottom := bounds.Min.Y+row*bounds.Dy()/rows, bounds.Min.Y+(row+1)*bounds.Dy()/rows
		for column := range columns {
			left, right := bounds.Min.X+column*bounds.Dx()/columns, bounds.Min.X+(column+1)*bounds.Dx()/columns
			sum, count := 0, 0
			for y := top; y < bottom; y += 2 { // Every other row gives as good a mean.
				for _, sample := range plane.Row(y)[left:right] {
					sum += int(sample)
				}
				count += right - left
			}
			b.means = append(b.means, int32((sum+count/2)/count))
		}
	}
}

// stretch draws a smooth line through each row of means.
func (b *blurrer) stretch(width, columns, rows int) {
	b.lines = resized(b.lines, width*rows)
	for x := range width {
		cells, weights := spline(x, width, columns)
		for row := range rows {
			var sum int32
			for i, cell := range cells {
				sum += weights[i] * b.means[row*columns+cell]
			}
			b.lines[row*width+x] = sum
		}
	}
}

// interpolate fills part of b.row from the four lines nearest to it.
func (b *blurrer) interpolate(y, height, rows, from, to int) {
	cells, w := spline(y, height, rows)
	out := b.row[from:to]
	line := func(i int) []int32 { return b.lines[cells[i]*len(b.row)+from:][:len(out)] }
	l0, l1, l2, l3 := line(0), line(1), line(2), line(3)
	for x := range out {
		out[x] = byte((w[0]*l0[x] + w[1]*l1[x] + w[2]*l2[x] + w[3]*l3[x] + 1<<15) >> 16)
	}
}

// spline returns the four cells around a sample, and their weights in a cubic B-spline, which add up to 256.
func spline(at, length, count int) (cells [4]int, weights [4]int32) {
	position := (float32(at)+0.5)*float32(count)/float32(length) - 0.5
	first := floor(position)
	for i := range cells {
		cells[i] = min(max(first-1+i, 0), count-1)
	}
	t := position - float32(first)
	u := 1 - t
	weight := func(sixths float32) int32 { return int32(sixths*256/6 + 0.5) }
	weights = [4]int32{weight(u * u * u), 0, weight(4 - 3*u*u*(1+t)), weight(t * t * t)}
	weights[1] = 256 - weights[0] - weights[2] - weights[3]
	return cells, weights
}

// blend lays over on under, with an opacity out of 256.
func blend(under, over byte, opacity int32) byte {
	return byte(int32(under) + ((int32(over)-int32(under))*opacity+128)>>8)
}

func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }
func floor(x float32) int                  { return int(math.Floor(float64(x))) }
func sqrt(x float32) float32               { return float32(math.Sqrt(float64(x))) }
func abs(x float32) float32                { return float32(math.Abs(float64(x))) }
