// Applause is a meter of how much of a camera's audience is smiling.
package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/camera"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

func main() { guest.Main(applause("demo")) }

func applause(cameraName string) *pipeline.Builder {
	b := pipeline.NewBuilder("applause")
	camera.Results(b, "faces", cameraName)
	b.SetBoltFunc("smiles", countSmiles).Shuffle("faces")
	b.SetBolt("meter", func(pipeline.Task) (pipeline.Bolt, error) { return &meter{}, nil }).
		Global("smiles").Tasks(1).TickEvery(time.Second)
	b.Output("level").Shuffle("meter")
	return b
}

// countSmiles emits a frame's smiling faces and readable faces. One that is covered or smeared counts as neither.
func countSmiles(tuple pipeline.Tuple, out *pipeline.Output) error {
	result, err := pipeline.Decode[camera.Result](tuple)
	if err != nil || result.Skipped {
		return err
	}
	smiling, readable := 0, 0
	for _, face := range result.Faces {
		if face.Attributes != nil && face.Clear() {
			readable++
			if face.Smile >= 0.5 {
				smiling++
			}
		}
	}
	out.Emit(fmt.Sprint(smiling, readable))
	return nil
}

// meter sums the frames between two ticks.
type meter struct{ frames, smiling, readable int }

func (m *meter) Execute(tuple pipeline.Tuple, _ *pipeline.Output) error {
	var smiling, readable int
	_, err := fmt.Sscan(tuple.Text(), &smiling, &readable)
	*m = meter{m.frames + 1, m.smiling + smiling, m.readable + readable}
	return err
}

func (m *meter) Tick(_ time.Time, out *pipeline.Output) error {
	const width = 20
	switch {
	case m.readable > 0:
		lit := width * m.smiling / m.readable
		out.Emit(fmt.Sprintf("%s%s %d%% smiling", strings.Repeat("█", lit), strings.Repeat("░", width-lit), 100*m.smiling/m.readable))
	case m.frames > 0:
		out.Emit("no face can be read")
	}
	*m = meter{}
	return nil
}
