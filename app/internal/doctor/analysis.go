package doctor

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// TryModelsCommand is the child's command that answers with what [TryModels] returns.
const TryModelsCommand = "try-models"

const modelsLimit = 15 * time.Second

func (r *report) decoders(ctx context.Context, wanted string) {
	r.section("Decoders")
	present := append(localnode.PresentDecoders(), hardware.NoHardware, wanted)
	var trials []hardware.Trial
	for _, backend := range append([]string{hardware.NoHardware}, hardware.Backends()...) {
		if !slices.Contains(present, backend) {
			r.add(remark, backend, "not on this machine")
			continue
		}
		trial := localnode.TryDecoder(ctx, backend)
		trials = append(trials, trial)
		switch {
		case trial.Problem == "":
			r.add(fine, backend, "%s", trial)
		case backend == wanted || backend == hardware.NoHardware:
			r.add(problem, backend, "%s", trial)
		default:
			r.add(warning, backend, "%s; docs/decoders.md says what it needs", trial)
		}
	}
	if wanted == hardware.Auto {
		r.add(remark, "choice", "%s, the cheapest that works", hardware.Choose(trials))
	}
}

// ModelTrial counts the sample's known faces.
type ModelTrial struct {
	Faces int
	// Found counts those that the detector found, and Read those of them whose attributes the mesh read.
	Found, Read int
}

// TryModels analyses the sample.
func TryModels(ctx context.Context, engine *video.Engine) (trial ModelTrial, err error) {
	known := assets.SampleFaces()
	for _, boxes := range known {
		trial.Faces += len(boxes)
	}
	err = video.Analyze(ctx, new(units(assets.Sample())), facedetect.DefaultSettings(), engine, 1, func(result video.Result) error {
		for _, box := range known[int(result.Frame)] {
			if i := slices.IndexFunc(result.Faces, func(face facedetect.Face) bool { return face.Box.IoU(box) >= 0.5 }); i >= 0 {
				trial.Found++
				if result.Faces[i].Attributes != nil {
					trial.Read++
				}
			}
		}
		return nil
	})
	return trial, err
}

type units []codec.AccessUnit

func (u *units) Read() (unit codec.AccessUnit, err error) {
	if len(*u) == 0 {
		return unit, io.EOF
	}
	unit, *u = (*u)[0], (*u)[1:]
	return unit, nil
}

func (r *report) models(ctx context.Context) {
	r.section("Models")
	detector, _ := assets.Detector()
	trial, err := child.Ask[ModelTrial](ctx, modelsLimit, "runs them", TryModelsCommand)
	switch {
	case err != nil:
		r.add(problem, "models", `%v; run "make build" again`, err)
		return
	case trial.Found < trial.Faces:
		r.add(problem, detector, `found %d of the sample's %d faces; run "make build" again`, trial.Found, trial.Faces)
	case detector == facedetect.BlazeFace:
		r.add(warning, detector, "works, but misses small faces; docs/install.md says how to get YuNet")
	default:
		r.add(fine, detector, "found all %d faces in the sample", trial.Faces)
	}
	if trial.Read == 0 {
		r.add(problem, "face mesh", `read none of them; run "make build" again`)
	} else {
		r.add(fine, "face mesh", "read %d of them", trial.Read)
	}
}
