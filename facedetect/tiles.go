package facedetect

import "math"

const (
	// maxScanPixels and maxScanSide cap the finest level of a scan, whatever the picture's shape and MinFace.
	maxScanPixels, maxScanSide = 2560 * 1440, 5120
	// tileOverlap is how many input pixels neighbouring tiles share. A face smaller than that is
	// whole in one of them, and a larger one is found at the next level.
	tileOverlap = 64
	levelRatio  = 3
	// squeeze is how far a picture may shrink in order to fit one tile.
	squeeze = 0.9
)

// tile is one network run of a scan.
type tile struct {
	shape Shape
	// region is the part of the picture that the run sees, and scale its input pixels per picture pixel.
	region Box
	scale  float32
}

// layTiles plans a scan that starts at the given scale. It adds ever coarser levels until one
// tile holds the whole picture, and with it the largest faces.
func layTiles(shapes []Shape, bounds Box, scale float32) []tile {
	// To look more coarsely than the smallest shape allows would save nothing.
	scale = min(max(scale, scaleToFit(shapes[0], bounds)), sqrt(maxScanPixels/bounds.area()), maxScanSide/max(bounds[2], bounds[3]))
	var tiles []tile
	for {
		var best []tile
		for _, shape := range shapes {
			if level := layLevel(shape, bounds, scale); best == nil || pixels(level) < pixels(best) {
				best = level
			}
		}
		tiles = append(tiles, best...)
		if len(best) == 1 {
			return tiles
		}
		scale = max(scale/levelRatio, scaleToFit(shapes[0], bounds))
	}
}

func layLevel(shape Shape, bounds Box, scale float32) []tile {
	if fit := scaleToFit(shape, bounds); fit >= scale*squeeze {
		return []tile{{shape, bounds, min(fit, scale/squeeze)}}
	}
	width, height := min(float32(shape.Width)/scale, bounds[2]), min(float32(shape.Height)/scale, bounds[3])
	var tiles []tile
	for _, y := range starts(bounds[3], height, tileOverlap/scale) {
		for _, x := range starts(bounds[2], width, tileOverlap/scale) {
			tiles = append(tiles, tile{shape, Box{x, y, width, height}, scale})
		}
	}
	return tiles
}

// starts spreads the fewest pieces that cover a length while overlapping by at least overlap.
func starts(length, piece, overlap float32) []float32 {
	if piece >= length {
		return []float32{0}
	}
	gaps := int(math.Ceil(float64((length - piece) / (piece - overlap))))
	positions := make([]float32, gaps+1)
	for i := range positions {
		positions[i] = (length - piece) * float32(i) / float32(gaps)
	}
	return positions
}

func scaleToFit(shape Shape, bounds Box) float32 {
	return min(float32(shape.Width)/bounds[2], float32(shape.Height)/bounds[3])
}

func pixels(level []tile) int {
	return len(level) * level[0].shape.Width * level[0].shape.Height
}

// cuts reports whether a box reaches an edge of the tile that is not also the picture's.
func (t tile) cuts(box, bounds Box) bool {
	return !box.scaled(1.1).within(bounds).isInside(t.region)
}
