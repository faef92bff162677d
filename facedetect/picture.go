package facedetect

import (
	"math"

	"github.com/mobilestorm/mobilestorm/codec"
)

// picture reads a frame upright, in place.
type picture struct {
	y, u, v   plane
	fullRange bool
	thumbnail thumbnail
	// gain brightens a dim picture for the networks.
	gain float32
}

// plane finds the upright sample (x, y) at pix[across.offset(x) + down.offset(y)].
type plane struct {
	pix          []byte
	across, down axis
}

// axis is one upright direction of a plane.
type axis struct {
	length, step int
	reversed     bool
}

func upright(frame *codec.Frame) picture {
	turn := func(p codec.Plane) plane {
		across := axis{length: p.Width, step: 1, reversed: frame.Orientation.Mirror}
		down := axis{length: p.Height, step: p.Stride}
		for range frame.Orientation.QuarterTurns & 3 {
			across, down = down, across
			across.reversed = !across.reversed
		}
		return plane{p.Pix, across, down}
	}
	pic := picture{y: turn(frame.Y), u: turn(frame.U), v: turn(frame.V), fullRange: frame.FullRange}
	pic.y.grid(pic.thumbnail[:], thumbnailSide, pic.bounds())
	black, _, _ := pic.levels()
	pic.gain = pic.thumbnail.gain(black)
	return pic
}

// levels gives the luma of black, and the spans of luma and chroma.
func (p *picture) levels() (black, luma, chroma float32) {
	if p.fullRange {
		return 0, 255, 255
	}
	return 16, 219, 224
}

func (p *picture) bounds() Box {
	return Box{0, 0, float32(p.y.across.length), float32(p.y.down.length)}
}

// offset repeats the edge for positions outside the plane.
func (a axis) offset(position int) int {
	position = min(max(position, 0), a.length-1)
	if a.reversed {
		position = a.length - 1 - position
	}
	return position * a.step
}

// tap blends two samples along an axis.
type tap struct {
	first, second int
	// weight is the second sample's share of tapUnit.
	weight int32
}

const tapUnit = 256

// largeCell is the size in samples from which a cell is averaged and not interpolated.
const largeCell = 1.6

// spread fills taps for equal cells that cover length samples from start. Small cells are
// interpolated. Large ones average two samples from within, which tames aliasing at less cost.
func (a axis) spread(taps []tap, start, length float32) (averaged bool) {
	cell := length / float32(len(taps))
	for i := range taps {
		centre := start + (float32(i)+0.5)*cell
		if cell > largeCell {
			apart := max(cell/4, 0.5)
			taps[i] = tap{a.offset(int(centre - apart)), a.offset(int(centre + apart)), tapUnit / 2}
			continue
		}
		fixed := int(math.Floor(float64(centre-0.5) * tapUnit))
		taps[i] = tap{a.offset(fixed >> 8), a.offset(fixed>>8 + 1), int32(fixed & (tapUnit - 1))}
	}
	return cell > largeCell
}

// aim fills the taps for a region, and reports whether they all weigh their samples equally.
func (p *plane) aim(columns, rows []tap, region Box) (averaged bool) {
	across, down := p.across.spread(columns, region[0], region[2]), p.down.spread(rows, region[1], region[3])
	return across && down
}

// nearest gives the offset of the sample at the centre of each of count equal cells.
func (a axis) nearest(count int, start, length float32) []int {
	offsets := make([]int, count)
	for i := range offsets {
		offsets[i] = a.offset(int(start + (float32(i)+0.5)*length/float32(count)))
	}
	return offsets
}

// row samples one row of cells.
func (p *plane) row(cells []uint8, columns []tap, row tap, averaged bool) {
	upper, lower := p.pix[row.first:], p.pix[row.second:]
	length := min(len(upper), len(lower)) // Equal lengths halve the bounds checks.
	upper, lower, cells = upper[:length], lower[:length], cells[:len(columns)]
	if averaged { // The same result, without the multiplications.
		for i := range columns {
			first, second := columns[i].first, columns[i].second
			cells[i] = uint8((uint(upper[first]) + uint(upper[second]) + uint(lower[first]) + uint(lower[second])) / 4)
		}
		return
	}
	for i, c := range columns {
		a, b := int32(upper[c.first]), int32(upper[c.second])
		top := a*tapUnit + (b-a)*c.weight
		a, b = int32(lower[c.first]), int32(lower[c.second])
		bottom := a*tapUnit + (b-a)*c.weight
		cells[i] = uint8((top*tapUnit + (bottom-top)*row.weight) >> 16)
	}
}

// maxGridSide bounds grid, so that its taps live on the stack.
const maxGridSide = windowSide

// grid samples a region into side x side cells.
func (p *plane) grid(cells []uint8, side int, region Box) {
	var columns, rows [maxGridSide]tap
	averaged := p.aim(columns[:side], rows[:side], region)
	for i, row := range rows[:side] {
		p.row(cells[i*side:], columns[:side], row, averaged)
	}
}
