// Trouble has a bolt that measures a camera's frames, and one that never returns.
package main

import (
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/camera"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

// once emits one tuple, and does not replay it.
type once struct {
	out  pipeline.Emitter
	left int
}

func (s *once) Next() error {
	if s.left > 0 {
		s.left--
		s.out.Emit(0, "spin")
	}
	return nil
}

func (*once) Ack(any)         {}
func (*once) Fail(any, error) {}

func spin(pipeline.Tuple, *pipeline.Output) error {
	for {
	}
}

func measure(tuple pipeline.Tuple, out *pipeline.Output) error {
	if tuple.Mark != pipeline.Data {
		return nil
	}
	frame, err := pipeline.Decode[camera.Frame](tuple)
	if err == nil {
		out.Emit(frame.Image.Rect.Size().String())
	}
	return err
}

func main() {
	b := pipeline.NewBuilder("trouble")
	b.SetSpout("once", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) { return &once{out, 1}, nil })
	b.SetBoltFunc("spin", spin).Shuffle("once")
	camera.Frames(b, "frames", "demo")
	b.SetBoltFunc("measure", measure).Together("frames")
	b.Output("sizes").Shuffle("measure")
	guest.Main(b)
}
