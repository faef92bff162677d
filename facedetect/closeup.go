package facedetect

import (
	"image"
	"slices"
)

const (
	// closeUpSide is the side of one close-up in input pixels, and closeUpSpan the same in face sizes.
	closeUpSide, closeUpSpan = 96, 2.6
	// closeUpReach is how far from the middle of a close-up its face may be, in face heights.
	closeUpReach = 0.5
)

// A closeUp asks whether there is a face at about this place. It shows the face at the size that the
// network sees best, for a twentieth of the cost of a scan.
type closeUp struct {
	pic *picture
	box Box
}

// look answers close-ups, several to a run. The score is zero where there is no face.
func (d *Detector) look(closeUps []closeUp) ([]detection, error) {
	shape := d.arch.shapes[0]
	cells := closeUpCells(shape)
	answers := make([]detection, 0, len(closeUps))
	for batch := range slices.Chunk(closeUps, len(cells)) {
		seen, err := d.run(shape, func(c canvas) {
			for i, asked := range batch {
				c.paint(cells[i], asked.pic, asked.region())
			}
			for _, spare := range cells[len(batch):] {
				c.erase(spare)
			}
		})
		if err != nil {
			return nil, err
		}
		for i, asked := range batch {
			answers = append(answers, asked.answer(cells[i], seen))
		}
	}
	return answers, nil
}

func (c closeUp) region() Box { return c.box.square(closeUpSpan) }

// answer picks, of the faces seen in a run, the one that the close-up in cell was about.
func (c closeUp) answer(cell image.Rectangle, bestFirst []detection) detection {
	for _, f := range bestFirst {
		if f.box = project(f.box, cell, c.region()); f.box.distance(c.box) <= closeUpReach {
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

// doubleCheck takes a close-up of each detection that is not certain, and revises it in place.
// That lets the scan itself be small and credulous.
func (d *Detector) doubleCheck(pic *picture, found []detection) error {
	var doubtful []*detection
	var closeUps []closeUp
	for i, f := range found {
		if f.score < sureScore {
			doubtful, closeUps = append(doubtful, &found[i]), append(closeUps, closeUp{pic, f.box})
		}
	}
	answers, err := d.look(closeUps)
	for i, answer := range answers {
		*doubtful[i] = doubtful[i].withSecondLook(answer)
	}
	return err
}
