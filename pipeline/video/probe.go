package video

import (
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// probing is a search that adds a probe of its GOP's first frame to that frame's result.
type probing struct {
	Search
	detector *facedetect.Detector
	probed   bool
	// owed waits for the first result.
	owed *facedetect.Probe
}

// begin leaves out the probe of a GOP that the cluster is too busy for.
func (f modelFinder) begin(settings facedetect.Settings) Search {
	search := f.detector.Begin(settings)
	if !settings.Probe || settings.Sparse {
		return search
	}
	return &probing{Search: search, detector: f.detector}
}

func (p *probing) Add(frame *codec.Frame) ([]facedetect.Result, error) {
	results, err := p.Search.Add(frame)
	if err == nil && !p.probed {
		p.probed = true
		p.owed, err = p.detector.Probe(frame)
	}
	return p.attach(results, err)
}

func (p *probing) End() ([]facedetect.Result, error) { return p.attach(p.Search.End()) }

func (p *probing) attach(results []facedetect.Result, err error) ([]facedetect.Result, error) {
	if len(results) > 0 {
		results[0].Probe, p.owed = p.owed, nil
	}
	return results, err
}
