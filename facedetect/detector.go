package facedetect

import (
	"fmt"
	"image"
	"slices"
)

// Detector runs a model for any number of Sequences. It compiles a network when it first needs
// it, and holds at most five. One goroutine at a time may use a Detector and its Sequences.
type Detector struct {
	model   Model
	arch    *architecture
	load    Loader
	engines map[Shape]*engine
}

// engine is a network with its input.
type engine struct {
	*canvas
	network Network
}

// New makes a Detector, without loading anything yet.
func New(model Model, load Loader) (*Detector, error) {
	arch, known := architectures[model.Name]
	if !known {
		return nil, fmt.Errorf("unknown face detector %q: use %s or %s", model.Name, YuNet, BlazeFace)
	}
	if len(model.Data) == 0 {
		return nil, fmt.Errorf("the %s model is empty: run make setup and build again", model.Name)
	}
	return &Detector{model, arch, load, map[Shape]*engine{}}, nil
}

// Close frees the networks.
func (d *Detector) Close() {
	for _, e := range d.engines {
		e.network.Close()
	}
	clear(d.engines)
}

func (d *Detector) engine(shape Shape) (*engine, error) {
	if e, loaded := d.engines[shape]; loaded {
		return e, nil
	}
	graph := Graph{Format: d.arch.format, Data: d.model.Data, Input: shape}
	for _, o := range d.arch.outputs {
		graph.Outputs = append(graph.Outputs, o.name)
	}
	network, err := d.load(graph)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", d.model.Name, err)
	}
	d.engines[shape] = &engine{newCanvas(shape, d.arch.colours), network}
	return d.engines[shape], nil
}

// run finds the faces on an engine's canvas.
func (d *Detector) run(e *engine) ([]detection, error) {
	tensors, err := e.network.Run(e.tensor)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", d.model.Name, err)
	}
	if !slices.EqualFunc(tensors, d.arch.outputs, func(t []float32, o output) bool { return len(t) == o.length(e.shape) }) {
		return nil, fmt.Errorf("run %s: its outputs have the wrong sizes: is the file another model?", d.model.Name)
	}
	return d.arch.decode(tensors, e.shape, hintScore), nil
}

// scan searches a whole picture for anything like a face of minHeight pixels or more, best first.
func (d *Detector) scan(pic *picture, minHeight float32) ([]detection, error) {
	var all []detection
	for _, t := range layTiles(d.arch.shapes, pic.bounds(), d.arch.faintFace/minHeight) {
		e, err := d.engine(t.shape)
		if err != nil {
			return nil, err
		}
		area := image.Rect(0, 0, even(t.region[2]*t.scale), even(t.region[3]*t.scale))
		e.paint(area, pic, t.region)
		e.erase(image.Rect(area.Max.X, 0, t.shape.Width, area.Max.Y))
		e.erase(image.Rect(0, area.Max.Y, t.shape.Width, t.shape.Height))
		found, err := d.run(e)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			f.box = project(f.box, area, t.region)
			if f.box[3] >= minHeight*sizeTolerance && mostlyInside(f.box, pic.bounds()) && !t.cuts(f.box, pic.bounds()) {
				all = append(all, f)
			}
		}
	}
	return suppress(all), nil
}

// closeUp asks for a second look at where a face may be.
type closeUp struct {
	pic *picture
	box Box
}

// inspect answers each close-up with the face that is there, or with a score of zero. It scales
// all of them to the size that the network sees best, and packs several into each run.
func (d *Detector) inspect(closeUps []closeUp) ([]detection, error) {
	shape, side := d.arch.shapes[0], d.arch.closeUpSide
	columns := shape.Width / side
	cell := func(i int) image.Rectangle {
		return image.Rect(0, 0, side, side).Add(image.Pt(i%columns, i/columns).Mul(side))
	}
	perRun := columns * (shape.Height / side)

	answers := make([]detection, 0, len(closeUps))
	for batch := range slices.Chunk(closeUps, perRun) {
		e, err := d.engine(shape)
		if err != nil {
			return nil, err
		}
		for i := range perRun {
			if i < len(batch) {
				e.paint(cell(i), batch[i].pic, batch[i].region())
			} else {
				e.erase(cell(i))
			}
		}
		found, err := d.run(e)
		if err != nil {
			return nil, err
		}
		for i, c := range batch {
			var best detection
			for _, f := range found {
				f.box = project(f.box, cell(i), c.region())
				if f.score > best.score && f.box.distance(c.box) <= closeUpReach {
					best = f
				}
			}
			answers = append(answers, best)
		}
	}
	return answers, nil
}

func (c closeUp) region() Box {
	x, y := c.box.centre()
	side := max(c.box[2], c.box[3]) * closeUpSpan
	return boxAround(x, y, side, side)
}

// project takes a box from an area of a canvas back to the region that was painted there.
func project(box Box, area image.Rectangle, region Box) Box {
	scaleX, scaleY := region[2]/float32(area.Dx()), region[3]/float32(area.Dy())
	return Box{
		region[0] + (box[0]-float32(area.Min.X))*scaleX, region[1] + (box[1]-float32(area.Min.Y))*scaleY,
		box[2] * scaleX, box[3] * scaleY,
	}
}

func mostlyInside(box, bounds Box) bool { return box.within(bounds).area() > box.area()/2 }

// even rounds to an even number of at least two.
func even(x float32) int { return max(int(x/2+0.5), 1) * 2 }
