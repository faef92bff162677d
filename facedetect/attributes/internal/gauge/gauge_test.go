package gauge

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// drawn is a plane with padding after each row.
func drawn(width, height int, value func(Point) float64) codec.Plane {
	plane := codec.Plane{Pix: make([]byte, (width+7)*height), Width: width, Height: height, Stride: width + 7}
	for y := range height {
		for x := range width {
			plane.Pix[y*plane.Stride+x] = byte(math.Round(value(complex(float64(x)+0.5, float64(y)+0.5))))
		}
	}
	return plane
}

func waves(p Point) float64 {
	return 128 + 50*math.Sin(real(p)/7+imag(p)/23) + 50*math.Sin(imag(p)/6)
}

// turned is a plane turned a quarter anticlockwise, and flipped is its mirror image.
func turned(p codec.Plane) codec.Plane {
	return drawn(p.Height, p.Width, func(at Point) float64 { return float64(p.Pix[int(real(at))*p.Stride+p.Width-1-int(imag(at))]) })
}

func flipped(p codec.Plane) codec.Plane {
	return drawn(p.Width, p.Height, func(at Point) float64 { return float64(p.Pix[int(imag(at))*p.Stride+p.Width-1-int(real(at))]) })
}

func TestEveryOrientationPaintsTheSamePicture(t *testing.T) {
	upright := []codec.Plane{drawn(60, 40, waves), drawn(30, 20, func(p Point) float64 { return waves(p * 1i) }), drawn(30, 20, waves)}
	painted := func(planes []codec.Plane, orientation codec.Orientation) []float32 {
		tensor := make([]float32, 3*32*32)
		// The grid hangs over the picture's edge.
		paint(tensor, &codec.Frame{Y: planes[0], U: planes[1], V: planes[2], Orientation: orientation}, square(40+12i, 1.2+0.4i, 32))
		return tensor
	}
	want, planes := painted(upright, codec.Orientation{}), upright
	for turns := range 4 {
		require.InDeltaSlice(t, want, painted(planes, codec.Orientation{QuarterTurns: turns}), 0.001)
		mirrored := []codec.Plane{flipped(planes[0]), flipped(planes[1]), flipped(planes[2])}
		require.InDeltaSlice(t, want, painted(mirrored, codec.Orientation{Mirror: true, QuarterTurns: turns}), 0.001)
		planes = []codec.Plane{turned(planes[0]), turned(planes[1]), turned(planes[2])}
	}
}

func TestRedIsRedInEitherRange(t *testing.T) {
	flat := func(value float64) codec.Plane { return drawn(1, 1, func(Point) float64 { return value }) }
	for _, frame := range []*codec.Frame{{Y: flat(81), U: flat(90), V: flat(240)}, {Y: flat(76), U: flat(85), V: flat(255), FullRange: true}} {
		tensor := make([]float32, 3*2*2)
		paint(tensor, frame, square(0, 1, 2))
		require.InDeltaSlice(t, []float32{1, 0, 0}, []float32{tensor[0], tensor[4], tensor[8]}, 0.01)
	}
}

// posed is a head with 50 pixels between its eyes, at (100, 100). Its nose points to the camera until it is turned.
func posed(yaw, pitch, roll float64) *Head {
	points := make([]vector, meshPoints)
	set := func(numbers []int, at vector) {
		for _, n := range numbers {
			points[n] = at
		}
	}
	set(leftSide, vector{-25, 0, 0})
	set(rightSide, vector{25, 0, 0})
	set(forehead, vector{0, -40, 0})
	set(lowerFace, vector{0, 50, 0})
	turn := func(a, b, degrees float64) (float64, float64) {
		p := complex(a, b) * cmplx.Rect(1, degrees*math.Pi/180)
		return real(p), imag(p)
	}
	for i, p := range points {
		p.z, p.y = turn(p.z, p.y, pitch) // Takes a nose at negative z upward, to negative y.
		p.x, p.z = turn(p.x, p.z, yaw)   // Takes it to positive x.
		p.x, p.y = turn(p.x, p.y, roll)
		points[i] = p.plus(vector{100, 100, 0})
	}
	return newHead(points, 1)
}

func TestAnglesAreThoseThatTheHeadWasTurnedBy(t *testing.T) {
	for _, want := range [][]float64{{0, 0, 0}, {30, 0, 0}, {0, 20, 0}, {0, 0, 40}, {-50, -25, 130}} {
		yaw, pitch, roll := posed(want[0], want[1], want[2]).Angles()
		require.InDeltaSlice(t, want, []float64{yaw, pitch, roll}, 1e-6)
	}
	require.Nil(t, newHead(make([]vector, meshPoints), 1))
}

func TestALockFollowsAHeadUntilItIsCovered(t *testing.T) {
	head := posed(0, 0, 10)
	lock := NewLock(&codec.Frame{Y: drawn(200, 200, waves)}, head)
	const centre, shift = 100 + 100i, 9 - 5i
	turn := cmplx.Rect(1.04, 5*math.Pi/180)
	moved := drawn(200, 200, func(p Point) float64 { return 20 + 0.6*waves((p-centre-shift)/turn+centre) })

	followed, likeness := lock.Follow(&codec.Frame{Y: moved}, shift+2+2i)
	require.Greater(t, likeness, 0.98)
	for _, eye := range [][]int{leftEye, rightEye} {
		want := (head.place(head.mean(eye))-centre)*turn + centre + shift
		require.Less(t, cmplx.Abs(followed.place(followed.mean(eye))-want), 0.3)
	}

	_, likeness = lock.Follow(&codec.Frame{Y: drawn(200, 200, func(Point) float64 { return 90 })}, 0)
	require.Less(t, likeness, 0.55)
}

func TestIrisesAreFoundWhereTheyAreDrawn(t *testing.T) {
	head := posed(0, 0, 20)
	for _, want := range []Point{0, 0.08, -0.05 + 0.03i} {
		picture := drawn(200, 200, func(p Point) float64 {
			from := func(eye []int) float64 { return cmplx.Abs(p - head.place(head.mean(eye)) - want*head.unit()) }
			return 40 + 160*min(max(min(from(leftEye), from(rightEye))-4, 0), 1)
		})
		require.Less(t, cmplx.Abs(head.Irises(&codec.Frame{Y: picture})-want), 0.01, want)
	}
}
