package appliance

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/web/api"
)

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

// DeleteRecording deletes a range of one camera.
func (a *Appliance) DeleteRecording(ctx context.Context, r api.Range) (api.Deletion, error) {
	what, _, err := a.findRecording(r)
	if err != nil {
		return api.Deletion{}, err
	}
	pending, err := a.recordings.Delete(ctx, what)
	return api.Deletion{PendingFiles: pending}, err
}
