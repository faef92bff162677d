package e2e

import (
	"bytes"
	"image"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

// Each frame of a numbered clip shows its own number, as a row of black and white cells at the top left.
const (
	numberBits = 7
	// The last cell is always white. Where it is not, there is no picture yet, and so no number.
	alwaysSet = 1 << (numberBits - 1)
	cellSize  = 24
)

// numberedY4M renders a clip for Chromium's fake camera.
func numberedY4M(tb testing.TB, clip scene.Clip) string {
	path := clip.Y4M(tb)
	file, err := os.ReadFile(path)
	require.NoError(tb, err)
	_, rest, _ := bytes.Cut(file, []byte("\n"))
	for frame := range clip.Frames() {
		_, luma, _ := bytes.Cut(rest, []byte("\n"))
		for y := range cellSize {
			for x := range numberBits * cellSize {
				luma[y*clip.Width+x] = 16 + 219*byte((frame|alwaysSet)>>(x/cellSize)&1)
			}
		}
		rest = luma[clip.Width*clip.Height*3/2:]
	}
	require.NoError(tb, os.WriteFile(path, file, 0o600))
	return path
}

// sighting is what a screenshot shows: a frame of the clip, and a box in the clip's pixels.
type sighting struct {
	frame   int
	box     scene.Box
	legible bool
}

// sight reads a screenshot that a numbered clip with one face fills as far as it can.
func sight(screen image.Image, clip scene.Clip) (seen sighting, hasBox bool) {
	size := screen.Bounds().Size()
	scale := min(float64(size.X)/float64(clip.Width), float64(size.Y)/float64(clip.Height))
	left, top := (float64(size.X)-scale*float64(clip.Width))/2, (float64(size.Y)-scale*float64(clip.Height))/2
	for bit := range numberBits {
		_, green, _, _ := screen.At(int(left+scale*cellSize*(float64(bit)+0.5)), int(top+scale*cellSize/2)).RGBA()
		seen.frame |= int(green>>15) << bit
	}
	seen.frame, seen.legible = seen.frame&^alwaysSet, seen.frame&alwaysSet != 0

	side := int(scale * clip.Boxes(0)[0][2] / 2) // Longer than a label, and shorter than the box.
	y0, y1 := lines(size.Y, size.X, side, func(y, x int) (r, g, b, a uint32) { return screen.At(x, y).RGBA() })
	x0, x1 := lines(size.X, size.Y, side, func(x, y int) (r, g, b, a uint32) { return screen.At(x, y).RGBA() })
	seen.box = scene.Box{(float64(x0) - left) / scale, (float64(y0) - top) / scale, float64(x1-x0) / scale, float64(y1-y0) / scale}
	return seen, x1-x0 > side && y1-y0 > side
}

// lines finds the span of the rows that hold a run of one vivid colour. Video has no such runs.
func lines(rows, columns, minRun int, at func(row, column int) (r, g, b, a uint32)) (first, end int) {
	for row := range rows {
		var last [3]uint32
		for column, run := 0, 0; column < columns; column++ {
			r, g, b, _ := at(row, column)
			if vivid := max(r, g, b) > 0xf000 && max(r, g, b)-min(r, g, b) > 0x5000; !vivid || last != [3]uint32{r, g, b} {
				last, run = [3]uint32{r, g, b}, 0
			}
			if run++; run == minRun {
				if end == 0 {
					first = row
				}
				end = row + 1
			}
		}
	}
	return first, end
}

// wobble is how far, in pixels, the boxes stray from where the face is shift frames later. What they all
// have in common is left out: that is the detector's idea of a face, and has nothing to do with time.
func wobble(sightings []sighting, clip scene.Clip, shift int) float64 {
	var variance float64
	for axis := range 2 {
		var sum, squares float64
		for _, seen := range sightings {
			face := clip.Boxes(seen.frame + shift + clip.Frames())[0]
			miss := seen.box[axis] + seen.box[axis+2]/2 - face[axis] - face[axis+2]/2
			sum, squares = sum+miss, squares+miss*miss
		}
		count := float64(len(sightings))
		variance += squares/count - sum*sum/count/count
	}
	return math.Sqrt(variance)
}

// requireBoxesOnTheirFrames takes screenshots until it has seen the face in every part of its lap. The boxes
// must lie on it, and follow it better than they follow the face of any earlier or later frame.
func requireBoxesOnTheirFrames(tb testing.TB, screenshot func() image.Image, clip scene.Clip) {
	tb.Helper()
	const parts, leastSightings = 6, 12
	var sightings []sighting
	seenParts := map[int]bool{}
	waitFor(tb, "boxes all round the face's lap", func() bool {
		if seen, hasBox := sight(screenshot(), clip); hasBox && seen.legible {
			require.Greater(tb, seen.box.IoU(clip.Boxes(seen.frame)[0]), 0.5, "%+v", seen)
			sightings, seenParts[seen.frame*parts/clip.Frames()] = append(sightings, seen), true
		}
		return len(seenParts) == parts && len(sightings) >= leastSightings
	})
	exact := wobble(sightings, clip, 0)
	tb.Logf("%d boxes stray %.1f px from their own frames, %.1f from the last and %.1f from the next",
		len(sightings), exact, wobble(sightings, clip, -1), wobble(sightings, clip, 1))
	for shift := 1; shift < clip.Frames(); shift++ {
		require.Less(tb, exact, wobble(sightings, clip, shift), "the boxes belong %d frames further round the lap", shift)
	}
}

func (t *tab) requireBoxesOnTheirFrames(clip scene.Clip) {
	t.tb.Helper()
	requireBoxesOnTheirFrames(t.tb, t.screenshot, clip)
}
