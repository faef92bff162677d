package fit

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // The photos' formats.
	_ "image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// photo is a labelled picture of one face.
type photo struct {
	// labels lacks those that the photo's authors did not give.
	labels map[string]float64
	image  image.Image
	box    facedetect.Box
	// fold is the fifth of the photos with which it is held out.
	fold int
}

// readPhotos reads a table whose first column is a file beside it, and whose other columns are numbers or empty.
func readPhotos(table string) ([]*photo, error) {
	file, err := os.Open(table)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, fmt.Errorf("%s needs a heading and a row for each photo: %w", table, cmp.Or(err, os.ErrInvalid))
	}
	var photos []*photo
	for _, row := range rows[1:] {
		p := &photo{labels: map[string]float64{}}
		for i, text := range row[1:] {
			if text == "" {
				continue
			}
			if p.labels[rows[0][i+1]], err = strconv.ParseFloat(text, 64); err != nil {
				return nil, fmt.Errorf("%s: %w", row[0], err)
			}
		}
		for _, label := range []string{smileLabel, shutLabel} {
			if answer := p.labels[label]; answer != 0 && answer != 1 {
				return nil, fmt.Errorf("%s: %s must be 0, 1 or empty", row[0], label)
			}
		}
		if p.image, err = readImage(filepath.Join(filepath.Dir(table), row[0])); err != nil {
			return nil, fmt.Errorf("%s: %w", row[0], err)
		}
		photos = append(photos, p)
	}
	return photos, nil
}

func readImage(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	picture, _, err := image.Decode(file)
	return picture, err
}

// locate sets the box of the photo's largest face, or leaves it empty.
func (p *photo) locate(detector *facedetect.Detector) error {
	// A detector misses a face that fills the picture, so the photo gets a margin.
	const side = 256
	size := p.image.Bounds().Size()
	scale := side / 2 / float32(max(size.X, size.Y))
	canvas := grey(side)
	scaleInto(canvas, p.image, float64(scale), side/4, side/4)

	sequence := detector.Begin(facedetect.Settings{Mode: facedetect.Static, MinFace: 0.08})
	defer sequence.Close()
	results, err := sequence.Add(frameOf(canvas))
	if err != nil {
		return err
	}
	rest, err := sequence.End()
	if err != nil {
		return err
	}
	if faces := append(results, rest...)[0].Faces; len(faces) > 0 {
		box := slices.MaxFunc(faces, func(a, b facedetect.Face) int { return cmp.Compare(a.Box[3], b.Box[3]) }).Box
		p.box = facedetect.Box{(box[0] - side/4) / scale, (box[1] - side/4) / scale, box[2] / scale, box[3] / scale}
	}
	return nil
}

// frameOf converts a picture whose sides are even.
func frameOf(picture *image.RGBA) *codec.Frame {
	plane := func(width, height int) codec.Plane {
		return codec.Plane{Pix: make([]byte, width*height), Width: width, Height: height, Stride: width}
	}
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	frame := &codec.Frame{Y: plane(width, height), U: plane(width/2, height/2), V: plane(width/2, height/2), FullRange: true}
	for y := range height {
		for x := range width {
			c, half := picture.RGBAAt(x, y), y/2*frame.U.Stride+x/2
			frame.Y.Pix[y*width+x], frame.U.Pix[half], frame.V.Pix[half] = color.RGBToYCbCr(c.R, c.G, c.B)
		}
	}
	return frame
}
