package appliance

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// exportPatience lets an export that has just been given up come to its end.
const exportPatience = 5 * time.Second

var exportStyles = map[string]render.Style{api.PlainExport: render.Plain, api.MarkedExport: render.Boxes, api.BlurredExport: render.Blur}

// Export writes a range as MP4.
func (a *Appliance) Export(ctx context.Context, r api.Range, style string, begin func(time.Time) io.Writer) error {
	what, held, err := a.findRecording(r)
	if err != nil {
		return err
	}
	look, known := exportStyles[style]
	if !known {
		return api.Errorf(api.Invalid, "style is %s, %s or %s, not %q", api.PlainExport, api.MarkedExport, api.BlurredExport, style)
	}
	export := record.Export{Range: what, Style: look, Render: child.Render}
	if export.Style == render.Blur {
		if err := a.addPrivacy(&export); err != nil {
			return err
		}
	}
	write, err := a.recordings.Export(export)
	if err != nil {
		return explainRecording(err)
	}
	if export.Style != render.Plain {
		waiting, cancel := context.WithTimeout(ctx, exportPatience)
		defer cancel()
		if a.recordings.rendering.Acquire(waiting, 1) != nil {
			return api.Errorf(api.Conflict, "another marked or blurred export is being made; try again when it is done")
		}
		defer a.recordings.rendering.Release(1)
	}
	if err = write(ctx, begin(cmp.Or(what.From, held.First))); err != nil && ctx.Err() == nil {
		slog.Warn("an export failed", "camera", what.Camera, "cause", err)
	}
	return err
}

// addPrivacy gives an export the settings and areas that its camera has, or would have, in privacy mode.
func (a *Appliance) addPrivacy(export *record.Export) (err error) {
	if !canHideFaces() {
		return invalid(errWeakDetector)
	}
	var camera api.CameraConfig
	if topology := a.view().Topology(export.Camera); topology != nil {
		camera = recordOf(topology.Submission).Config
	}
	camera.Privacy, camera.Attributes, camera.Lookahead = new(true), new(false), nil
	export.Analyze = func(ctx context.Context, units <-chan codec.AccessUnit, deliver func(video.Result)) error {
		return child.Analyze(ctx, config.Detection(camera), units, deliver)
	}
	export.Areas, err = config.Areas(camera)
	return err
}
