package video

import (
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// detecting is the FaceDetector at work on one GOP.
type detecting struct {
	finder  Finder
	search  Search
	attempt *attempt
}

func (d *detecting) Execute(tuple pipeline.Tuple, out *pipeline.Output) error {
	frame := tuple.Payload.(frameTuple)
	if d.search == nil {
		d.search, d.attempt = d.finder.Begin(frame.attempt.Settings), frame.attempt
	}
	results, err := d.search.Add(frame.Frame)
	d.emit(results, out)
	return err
}

func (d *detecting) End(out *pipeline.Output) error {
	results, err := d.search.End()
	d.emit(results, out)
	return err
}

func (d *detecting) emit(results []facedetect.Result, out *pipeline.Output) {
	for _, result := range results {
		out.Emit(&findingsTuple{GOP: d.attempt.GOP, Attempt: d.attempt.Number, Result: result})
	}
}

func (d *detecting) Close() {
	if d.search != nil {
		d.search.Close()
	}
}
