package facedetect

import "github.com/mobilestorm/mobilestorm/codec"

// Probe scans a frame, which a [Sequence] has accepted, as finely as its pixels allow.
func (d *Detector) Probe(frame *codec.Frame) (*Probe, error) {
	pic := upright(frame)
	width, height := frame.UprightSize()
	side := float32(min(width, height))
	least := float32(finestMinFace(d.arch, width, height)) * side
	found, err := d.scan(&pic, least, least*usual.sizeTolerance)
	if err == nil {
		err = d.doubleCheck(&pic, found)
	}
	probe := &Probe{}
	for _, f := range found {
		if f.score >= usual.startScore {
			probe.Heights = append(probe.Heights, f.box[3]/side)
		}
	}
	return probe, err
}

// finestMinFace is the MinFace at which a picture is scanned at its own resolution.
func finestMinFace(arch *architecture, width, height int) float64 {
	return max(float64(arch.faintFace)/float64(min(width, height)), smallestMinFace)
}

// Reach returns the MinFace that a model really uses on a picture, and the work of a scan as a multiple of the default's.
func Reach(model string, settings Settings, width, height int) (minFace, cost float64) {
	arch := architectures[model]
	if arch == nil || min(width, height) < 1 {
		return 0, 0
	}
	work := func(settings Settings) (total float64) {
		least := newEffort(settings, arch).minFace * float32(min(width, height))
		for _, t := range layTiles(arch.shapes, Box{0, 0, float32(width), float32(height)}, arch.faintFace/least) {
			total += float64(t.shape.Width * t.shape.Height)
		}
		return total
	}
	return float64(newEffort(settings, arch).minFace), work(settings) / work(DefaultSettings())
}
