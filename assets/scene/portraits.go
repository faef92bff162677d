package scene

import (
	"embed"
	"fmt"
	"image"
	_ "image/jpeg" // The portraits' formats.
	_ "image/png"

	"golang.org/x/image/draw"
)

// The pattern also matches this file, so the package compiles before make has fetched the portraits.
//
//go:embed portraits*
var files embed.FS

// portrait is a square cut from a photo. The face's box runs from the hairline to the chin; it is
// model-labelled, once, by YuNet on the still photo.
type portrait struct {
	file       string
	card, face image.Rectangle
}

var portraits = []portrait{
	{"astronaut.png", image.Rect(114, 4, 334, 224), image.Rect(179, 63, 269, 175)},
	{"grace_hopper.jpg", image.Rect(52, 0, 476, 424), image.Rect(176, 115, 356, 332)},
}

// scaled returns the card with sides of the given length.
func (p portrait) scaled(side int) (*image.RGBA, error) {
	file, err := files.Open("portraits/" + p.file)
	if err != nil {
		return nil, fmt.Errorf("the portraits are missing, so run make setup: %w", err)
	}
	defer func() { _ = file.Close() }()
	photo, _, err := image.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.file, err)
	}
	card := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.BiLinear.Scale(card, card.Rect, photo, p.card, draw.Src, nil)
	return card, nil
}

// faceIn returns where the face is when the card is drawn at the given place.
func (p portrait) faceIn(card image.Rectangle) Box {
	scale := float64(card.Dx()) / float64(p.card.Dx())
	face := p.face.Sub(p.card.Min)
	return Box{
		float64(card.Min.X) + scale*float64(face.Min.X),
		float64(card.Min.Y) + scale*float64(face.Min.Y),
		scale * float64(face.Dx()),
		scale * float64(face.Dy()),
	}
}
