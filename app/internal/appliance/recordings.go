package appliance

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	gigabyte = 1e9
	// A limit lies between these, in hours or in gigabytes, unless it is none.
	leastLimit, mostLimit = 0.001, 1e6
	// exportPatience lets an export that has just been given up come to its end.
	exportPatience = 5 * time.Second
)

// Recorder describes the recorder.
func (a *Appliance) Recorder() api.Recorder {
	status := a.recordings.Status()
	r := api.Recorder{
		BucketBytes: record.BucketSize, RoomBytes: status.Room,
		MaxAgeHours: status.Retention.MaxAge.Hours(), MaxGB: float64(status.Retention.MaxBytes) / gigabyte,
	}
	for _, b := range status.Buckets {
		r.Buckets = append(r.Buckets, api.Bucket{State: string(b.State), Camera: b.Camera, Bytes: b.Bytes})
	}
	for _, d := range status.Disks {
		r.Disks = append(r.Disks, api.Disk{
			ID: d.ID, Name: d.Name, Node: d.Node, State: string(d.Condition), Accepts: d.Accepts, PendingFiles: d.Deletions,
			UsedBytes: d.Used, FreeBytes: d.Free, CapacityBytes: d.Capacity, WriteMbps: math.Round(8*d.Rate/1e4) / 100,
		})
	}
	for _, problem := range status.Problems {
		r.Problems = append(r.Problems, problem.Message)
	}
	r.Recordings, r.HoursLeft = a.describeRecordings(status)
	return r
}

func (a *Appliance) describeRecordings(status record.Status) (_ []api.Recording, hoursLeft *float64) {
	recordings, mbps, recorded := map[string]api.Recording{}, map[string]float64{}, 0.0
	for _, held := range status.Cameras {
		recordings[held.Camera] = api.Recording{Camera: held.Camera, First: held.First, Last: held.Last, Bytes: held.Bytes}
	}
	for name, running := range a.cameras.all() {
		var now api.Camera
		running.Describe(&now)
		recording := recordings[name]
		recording.Camera, recording.On = name, config.IsOn(running.record.Config.Record)
		if recordings[name], mbps[name] = recording, now.InputMbps; recording.On {
			recorded += now.InputMbps
		}
	}
	// What is written also has sound and results, and may have been encoded again.
	var written float64
	for _, d := range status.Disks {
		written += 8 * d.Rate / 1e6
	}
	if recorded > 0 {
		recorded = max(recorded, written)
	}
	lasts := func(mbps float64) *float64 {
		if mbps == 0 {
			return nil
		}
		return new(rounded(8 * float64(status.Room) / (mbps * 1e6) / time.Hour.Seconds()))
	}
	for name, recording := range recordings {
		if recording.On {
			recording.HoursLeft = lasts(recorded)
		} else if mbps[name] > 0 {
			recording.HoursLeft = lasts(recorded + mbps[name])
		}
		recordings[name] = recording
	}
	return slices.SortedFunc(maps.Values(recordings), func(a, b api.Recording) int { return cmp.Compare(a.Camera, b.Camera) }), lasts(recorded)
}

// ChangeRecorder sets the retention.
func (a *Appliance) ChangeRecorder(change api.RecorderChange) (api.Recorder, error) {
	now := a.Recorder()
	setIfGiven(&now.MaxAgeHours, change.MaxAgeHours)
	setIfGiven(&now.MaxGB, change.MaxGB)
	for _, limit := range []float64{now.MaxAgeHours, now.MaxGB} {
		if limit != 0 && (limit < leastLimit || limit > mostLimit) {
			return now, api.Errorf(api.Invalid, "a limit is from %v to %.0f, or 0 for none", leastLimit, mostLimit)
		}
	}
	err := a.recordings.SetRetention(record.Retention{
		MaxAge: seconds(now.MaxAgeHours * time.Hour.Seconds()).Round(time.Millisecond), MaxBytes: int64(math.Round(now.MaxGB * gigabyte)),
	})
	return a.Recorder(), err
}

// ForgetDisk gives up a disk that will not come back.
func (a *Appliance) ForgetDisk(id string) error { return explainRecording(a.recordings.Forget(id)) }

func explainRecording(err error) error {
	switch {
	case errors.Is(err, record.ErrEmpty), errors.Is(err, record.ErrUnknownDisk):
		return api.Errorf(api.NotFound, "%v", err)
	case errors.Is(err, record.ErrAway):
		return api.Errorf(api.Conflict, "%v; bring that back, or choose another range", err)
	case errors.Is(err, record.ErrWithinReach):
		return api.Errorf(api.Conflict, "%v", err)
	default:
		return err
	}
}

// findRecording takes a camera that has been removed, too, while it has recordings.
func (a *Appliance) findRecording(r api.Range) (record.Range, record.Holding, error) {
	r.Camera = canonical(r.Camera)
	for _, held := range a.recordings.Status().Cameras {
		if held.Camera == r.Camera {
			return record.Range(r), held, nil
		}
	}
	topology, err := a.findCamera(r.Camera)
	if err == nil && topology.Placement.Home != a.id {
		err = api.Errorf(api.Conflict, "%s", a.whereIs(topology))
	}
	return record.Range(r), record.Holding{}, err
}

// Timeline takes all that is kept for an end that is left open.
func (a *Appliance) Timeline(r api.Range, steps int) (api.Timeline, error) {
	what, held, err := a.findRecording(r)
	if err != nil {
		return api.Timeline{}, err
	}
	what.To = cmp.Or(what.To, held.Last, time.Now().UTC())
	what.From = cmp.Or(what.From, held.First, what.To)
	timeline := api.Timeline{From: what.From, To: what.To}
	if !what.To.After(what.From) {
		return timeline, nil
	}
	found, err := a.recordings.Timeline(what, steps)
	for _, stretch := range found.Stretches {
		timeline.Stretches = append(timeline.Stretches, api.Stretch(stretch))
	}
	timeline.Faces = make([]*int, len(found.Faces))
	for i, faces := range found.Faces {
		if faces != record.NotAnalysed {
			timeline.Faces[i] = &faces
		}
	}
	return timeline, err
}

// Replay plays a range.
func (a *Appliance) Replay(r api.Range, convertTo string) (play.Viewing, error) {
	what, _, err := a.findRecording(r)
	if err != nil {
		return nil, err
	}
	replay := record.Replay{Range: what, Codec: convertTo}
	if convertTo != "" {
		replay.Convert = child.Render
	}
	viewing, err := a.recordings.Replay(replay)
	return viewing, explainRecording(err)
}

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

// DeleteRecording deletes a range of one camera.
func (a *Appliance) DeleteRecording(ctx context.Context, r api.Range) (api.Deletion, error) {
	what, _, err := a.findRecording(r)
	if err != nil {
		return api.Deletion{}, err
	}
	pending, err := a.recordings.Delete(ctx, what)
	return api.Deletion{PendingFiles: pending}, err
}
