package ffmpeg

import (
	"math"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// orientationOf reads a display matrix (ISO/IEC 14496-12, 6.2.2) to the nearest quarter turn.
// The matrix takes a stored point (x, y) to (ax + cy, bx + dy).
func orientationOf(matrix *astiav.DisplayMatrix) codec.Orientation {
	entry := func(i int) float64 { return float64(int32(matrix[i])) }
	a, b, c, d := entry(0), entry(1), entry(3), entry(4)
	mirror := a*d < b*c
	if mirror {
		a, b = -a, -b
	}
	turns := int(math.Round(math.Atan2(b, a) / (math.Pi / 2)))
	return codec.Orientation{Mirror: mirror, QuarterTurns: (turns + 4) % 4}
}
