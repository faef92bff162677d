package facedetect

import (
	"encoding/binary"
	"math"
)

const (
	patchSide = 16
	// searchReach is how many cells a window extends beyond a patch on each side.
	searchReach = 10
	windowSide  = patchSide + 2*searchReach
	// strayPenalty favours the nearer of two matches that are about as good.
	strayPenalty = 8
)

// A patch is a face in a fixed number of cells, so all faces cost the same to follow whatever
// their size. A window is the surroundings in which it is sought, in cells of the same size.
type (
	patch  [patchSide * patchSide]uint8
	window [windowSide * windowSide]uint8
)

// find seeks a patch everywhere at half the resolution, then downhill at the full one, then between
// cells. It gives the offset from the window's centre, and the difference that remains as a share of
// the patch's contrast. It spoils the window.
func (w *window) find(p patch) (right, down, mismatch float32) {
	dropLowestBit(w[:])
	dropLowestBit(p[:])
	column, row := w.findCoarsely(&p)
	at := func(column, row int) int {
		corner := w[row*windowSide+column:]
		return stripDifference(p[:], patchSide, corner, windowSide, patchSide) +
			stripDifference(p[8:], patchSide, corner[8:], windowSide, patchSide)
	}
	const last = 2*searchReach - 1
	column, row = min(max(column, 1), last), min(max(row, 1), last)
	for here := at(column, row); ; {
		west, east, north, south := at(column-1, row), at(column+1, row), at(column, row-1), at(column, row+1)
		least := min(west, east, north, south)
		switch downhill := least < here; {
		case downhill && least == west && column > 1:
			column--
		case downhill && least == east && column < last:
			column++
		case downhill && least == north && row > 1:
			row--
		case downhill && least == south && row < last:
			row++
		default:
			return float32(column-searchReach) + valley(west, here, east),
				float32(row-searchReach) + valley(north, here, south),
				float32(here) / float32(p.contrast())
		}
		here = least
	}
}

func (w *window) findCoarsely(p *patch) (column, row int) {
	const side = windowSide / 2
	var smallPatch [len(p) / 4]uint8
	var smallWindow [len(w) / 4]uint8
	halve(smallPatch[:], p[:], patchSide)
	halve(smallWindow[:], w[:], windowSide)

	least := math.MaxInt
	for r := range searchReach + 1 {
		for c := range searchReach + 1 {
			x, y := c-searchReach/2, r-searchReach/2
			cost := strayPenalty*(x*x+y*y) + stripDifference(smallPatch[:], patchSide/2, smallWindow[r*side+c:], side, patchSide/2)
			if cost < least {
				least, column, row = cost, 2*c, 2*r
			}
		}
	}
	return column, row
}

// contrast is the patch's difference from a flat one, plus a level of noise in each cell.
func (p *patch) contrast() int {
	total := 0
	for _, cell := range p {
		total += int(cell)
	}
	mean, contrast := total/len(p), len(p)
	for _, cell := range p {
		contrast += max(int(cell)-mean, mean-int(cell))
	}
	return contrast
}

// valley is the bottom of the V through three values, relative to the middle one.
func valley(before, middle, after int) float32 {
	slope := max(before, after) - middle
	if slope <= 0 {
		return 0
	}
	return min(max(float32(before-after)/float32(2*slope), -1), 1)
}

func halve(small, large []uint8, side int) {
	for row := range side / 2 {
		upper, lower, out := large[2*row*side:], large[(2*row+1)*side:], small[row*side/2:][:side/2]
		for i := range out {
			out[i] = uint8((int(upper[2*i]) + int(upper[2*i+1]) + int(lower[2*i]) + int(lower[2*i+1])) / 4)
		}
	}
}

// Eight cells are compared at once as the bytes of one word. Cells are first cut to seven bits, which
// leaves each byte's top bit to catch its borrow.
const (
	topBits   = 0x8080808080808080
	evenBytes = 0x00ff00ff00ff00ff
)

func dropLowestBit(cells []uint8) {
	for ; len(cells) >= 8; cells = cells[8:] {
		binary.LittleEndian.PutUint64(cells, binary.LittleEndian.Uint64(cells)>>1&^topBits)
	}
}

// stripDifference sums the absolute differences between two strips that are eight cells wide.
func stripDifference(a []uint8, strideA int, b []uint8, strideB, rows int) int {
	var sums uint64
	for row := range rows {
		i, j := row*strideA, row*strideB
		signed := (binary.LittleEndian.Uint64(a[i:i+8:i+8]) | topBits) - binary.LittleEndian.Uint64(b[j:j+8:j+8])
		negative := ^signed & topBits
		one := negative >> 7
		absolute := (signed&^topBits ^ (negative - one)) + one
		sums += absolute&evenBytes + absolute>>8&evenBytes
	}
	return int(sums * 0x0001000100010001 >> 48)
}
