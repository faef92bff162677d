package facedetect

const (
	// A patch is a face in patchSide x patchSide cells, whatever its size in pixels.
	patchSide = 16
	// The search reaches this many cells each way from where the face is expected.
	searchReach = 8
	windowSide  = patchSide + 2*searchReach
)

// follower carries a box from one frame to the next by the look of the luma under it.
type follower struct {
	box    Box
	dx, dy float32
	patch  [patchSide * patchSide]int32
}

// place puts the follower on a face and learns its look.
func (f *follower) place(pic *picture, box Box) {
	f.box = box
	pic.y.grid(f.patch[:], patchSide, box.scaled(patchSpan))
}

// step moves to the best match in the next picture, and reports whether that is still the face.
func (f *follower) step(pic *picture) bool {
	expected := f.box.moved(f.dx*momentum, f.dy*momentum)
	region := expected.scaled(patchSpan * windowSide / patchSide)
	var window [windowSide * windowSide]int32
	pic.y.grid(window[:], windowSide, region)

	x, y, likeness := search(f.patch[:], window[:])
	found := expected.moved((x-searchReach)*region[2]/windowSide, (y-searchReach)*region[3]/windowSide)
	if likeness < lostLikeness || !mostlyInside(found, pic.bounds()) {
		return false
	}
	f.dx, f.dy = found[0]-f.box[0], found[1]-f.box[1]
	f.place(pic, found)
	return true
}

// search finds a patch in a window: everywhere at half the resolution, then nearby at the full
// one, then between cells. It gives the patch's corner and its correlation there.
func search(patch, window []int32) (x, y, likeness float32) {
	var smallPatch [patchSide * patchSide / 4]int32
	var smallWindow [windowSide * windowSide / 4]int32
	halve(smallPatch[:], patch, patchSide)
	halve(smallWindow[:], window, windowSide)

	coarse := newCorrelator(smallPatch[:], patchSide/2, smallWindow[:], windowSide/2)
	var column, row int
	best := float32(-2)
	for r := 0; r <= searchReach; r++ {
		for c := 0; c <= searchReach; c++ {
			offX, offY := c-searchReach/2, r-searchReach/2
			if score := coarse.at(c, r) - strayPenalty*float32(offX*offX+offY*offY); score > best {
				best, column, row = score, 2*c, 2*r
			}
		}
	}

	fine := newCorrelator(patch, patchSide, window, windowSide)
	column, row = min(max(column, 1), 2*searchReach-1), min(max(row, 1), 2*searchReach-1)
	for {
		here := fine.at(column, row)
		left, right := fine.at(column-1, row), fine.at(column+1, row)
		above, below := fine.at(column, row-1), fine.at(column, row+1)
		switch top := max(left, right, above, below); {
		case top > here && top == left && column > 1:
			column--
		case top > here && top == right && column < 2*searchReach-1:
			column++
		case top > here && top == above && row > 1:
			row--
		case top > here && top == below && row < 2*searchReach-1:
			row++
		default:
			return float32(column) + peak(left, here, right), float32(row) + peak(above, here, below), here
		}
	}
}

// peak is the top of the parabola through three values, relative to the middle one.
func peak(before, middle, after float32) float32 {
	curve := before - 2*middle + after
	if curve >= 0 {
		return 0
	}
	return min(max((before-after)/(2*curve), -1), 1)
}

func halve(small, large []int32, side int) {
	for i := range small {
		at := i/(side/2)*2*side + i%(side/2)*2
		small[i] = (large[at] + large[at+1] + large[at+side] + large[at+side+1]) / 4
	}
}

// correlator measures normalised cross-correlation, which a change of lighting leaves alone.
type correlator struct {
	patch, window         []int32
	patchSide, windowSide int
	patchSum, patchSpread float32
}

func newCorrelator(patch []int32, patchSide int, window []int32, windowSide int) correlator {
	var sum, squares int32
	for _, p := range patch {
		sum += p
		squares += p * p
	}
	s := float32(sum)
	return correlator{patch, window, patchSide, windowSide, s, float32(squares) - s*s/float32(len(patch))}
}

func (c *correlator) at(column, row int) float32 {
	var sum, squares, products int32
	for r := range c.patchSide {
		patch := c.patch[r*c.patchSide:][:c.patchSide]
		window := c.window[(row+r)*c.windowSide+column:][:len(patch)]
		for i, p := range patch {
			w := window[i]
			sum += w
			squares += w * w
			products += w * p
		}
	}
	n, s := float32(len(c.patch)), float32(sum)
	// Adding n, a grey level of noise in each cell, keeps flat areas from matching.
	return (float32(products) - s*c.patchSum/n) / sqrt((float32(squares)-s*s/n+n)*(c.patchSpread+n))
}
