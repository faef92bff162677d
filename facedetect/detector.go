package facedetect

import (
	"errors"
	"fmt"
	"image"
)

// Detector runs a model for any number of Sequences. It compiles a network when it first needs
// it, and holds at most five. One goroutine at a time may use a Detector and its Sequences.
type Detector struct {
	model    Model
	arch     *architecture
	load     Loader
	networks map[Shape]Network
}

// New makes a Detector, without loading anything yet.
func New(model Model, load Loader) (*Detector, error) {
	if len(model.Data) == 0 {
		return nil, errors.New("this build has no face detector: build it with make")
	}
	arch, known := architectures[model.Name]
	if !known {
		return nil, fmt.Errorf("unknown face detector %q: use %s or %s", model.Name, YuNet, BlazeFace)
	}
	return &Detector{model, arch, load, map[Shape]Network{}}, nil
}

// Close frees the networks.
func (d *Detector) Close() {
	for _, network := range d.networks {
		network.Close()
	}
	clear(d.networks)
}

// run has draw fill the whole input of the network of a shape, and lists the hints of a face in it.
func (d *Detector) run(shape Shape, draw func(canvas)) ([]detection, error) {
	network, loaded := d.networks[shape]
	if !loaded {
		var err error
		if network, err = d.arch.load(d.arch.graph(d.model.Data, shape), d.load); err != nil {
			return nil, fmt.Errorf("load %s: %w", d.model.Name, err)
		}
		d.networks[shape] = network
	}
	draw(canvas{shape, network.Input()})
	tensors, err := network.Run()
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", d.model.Name, err)
	}
	return suppress(d.arch.decode(tensors, shape, hintScore)), nil
}

// scan searches a whole picture for hints of faces about minHeight pixels high or more, best first.
// It ignores those lower than cutoff.
func (d *Detector) scan(pic *picture, minHeight, cutoff float32) ([]detection, error) {
	bounds := pic.bounds()
	var all []detection
	for _, t := range layTiles(d.arch.shapes, bounds, d.arch.faintFace/minHeight) {
		area := image.Rect(0, 0, even(t.region[2]*t.scale), even(t.region[3]*t.scale))
		found, err := d.run(t.shape, func(c canvas) {
			c.paint(area, pic, t.region)
			c.erase(image.Rect(area.Max.X, 0, t.shape.Width, area.Max.Y))
			c.erase(image.Rect(0, area.Max.Y, t.shape.Width, t.shape.Height))
		})
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			f.box = project(f.box, area, t.region)
			if f.box[3] >= cutoff && f.box.inPicture(bounds) && !t.cuts(f.box, bounds) {
				all = append(all, f)
			}
		}
	}
	return suppress(all), nil
}

// project takes a box from an area of a canvas back to the region that was painted there.
func project(box Box, area image.Rectangle, region Box) Box {
	scaleX, scaleY := region[2]/float32(area.Dx()), region[3]/float32(area.Dy())
	return Box{
		region[0] + (box[0]-float32(area.Min.X))*scaleX, region[1] + (box[1]-float32(area.Min.Y))*scaleY,
		box[2] * scaleX, box[3] * scaleY,
	}
}

// even rounds to an even number of at least two.
func even(x float32) int { return max(int(x/2+0.5), 1) * 2 }
