package facedetect

import (
	"image"
	"slices"
)

const (
	// closeUpSide is the side of one close-up in input pixels, and closeUpSpan the same in face sizes.
	closeUpSide, closeUpSpan = 96, 2.5
	// closeUpReach is how far from the middle of a close-up its face may be, in face heights.
	closeUpReach = 0.5
)

// doubleCheck takes a second look at each detection that is not certain, and revises it in place.
// Close-ups show every face at the size that the network sees best, several to a run, which lets the
// scan itself be small and credulous.
func (d *Detector) doubleCheck(pic *picture, found []detection) error {
	var doubtful []*detection
	for i := range found {
		if found[i].score < sureScore {
			doubtful = append(doubtful, &found[i])
		}
	}
	shape := d.arch.shapes[0]
	cells := closeUpCells(shape)
	for batch := range slices.Chunk(doubtful, len(cells)) {
		seen, err := d.run(shape, func(c canvas) {
			for i, f := range batch {
				c.paint(cells[i], pic, f.box.square(closeUpSpan))
			}
			for _, spare := range cells[len(batch):] {
				c.erase(spare)
			}
		})
		if err != nil {
			return err
		}
		for i, f := range batch {
			*f = f.withSecondLook(bestAt(f.box, cells[i], seen))
		}
	}
	return nil
}

// bestAt picks, of the faces seen in a run, the one that the close-up of box in cell was about.
// Its score is zero if there is none.
func bestAt(box Box, cell image.Rectangle, bestFirst []detection) detection {
	for _, f := range bestFirst {
		if f.box = project(f.box, cell, box.square(closeUpSpan)); f.box.distance(box) <= closeUpReach {
			return f
		}
	}
	return detection{}
}

func closeUpCells(shape Shape) []image.Rectangle {
	var cells []image.Rectangle
	for y := 0; y < shape.Height; y += closeUpSide {
		for x := 0; x < shape.Width; x += closeUpSide {
			cells = append(cells, image.Rect(x, y, x+closeUpSide, y+closeUpSide))
		}
	}
	return cells
}
