package appliance

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	recordingsIndex  = "recordings.db"
	recordingsFolder = "recordings"
)

// recordings is the recorder, with what connects it to this appliance's cameras.
type recordings struct {
	*record.Recorder
	folder *disk.Folder
	// rendering is held by an export that is rendered, so that exports cannot starve live video.
	rendering *semaphore.Weighted

	mu sync.Mutex
	// tapped has the function that stops each camera's recording.
	tapped map[*camera.Camera]context.CancelFunc
	// reported are the problems that have been logged.
	reported map[string]bool
}

func (a *Appliance) openRecordings() (err error) {
	r := &a.recordings
	if r.Recorder, err = record.Open(a.path(recordingsIndex)); err != nil {
		return err
	}
	r.folder, r.tapped = disk.NewFolder(cmp.Or(a.options.Recordings, a.path(recordingsFolder))), map[*camera.Camera]context.CancelFunc{}
	r.rendering = semaphore.NewWeighted(1)
	a.onClose(r.Close)
	a.background(func(ctx context.Context) { every(ctx, time.Second, a.reconcileRecordings) })
	return nil
}

// reconcileRecordings records exactly the cameras that ask for it, on the disks that are within reach.
func (a *Appliance) reconcileRecordings() {
	r := &a.recordings
	r.mu.Lock()
	defer r.mu.Unlock()
	r.SetStores(a.stores())
	before := r.tapped
	r.tapped = map[*camera.Camera]context.CancelFunc{}
	for name, running := range a.cameras.all() {
		if !config.IsOn(running.record.Config.Record) {
			continue
		}
		if r.tapped[running.Camera] = before[running.Camera]; before[running.Camera] == nil {
			r.tapped[running.Camera] = tap(a.ctx, running.Camera, r.Start(name))
		}
		delete(before, running.Camera)
	}
	for _, stop := range before {
		stop()
	}

	problems := map[string]bool{}
	for _, problem := range a.recordingNotices() {
		if problems[problem] = true; !r.reported[problem] {
			slog.Warn(problem)
		}
	}
	r.reported = problems
}

func (a *Appliance) stores() []record.Store {
	stores, view := []record.Store{{Name: a.options.Name, Disk: a.recordings.folder, Accepts: true}}, a.view()
	for id, n := range a.hub.Nodes() {
		cluster := view.Cluster(n.Cluster)
		if cluster == nil || cluster.Node(id) == nil || !n.Storage || n.Kind != node.Native {
			continue
		}
		stores = append(stores, record.Store{
			Node: id, Name: n.Name, Accepts: cluster.Node(id).Storage && !cluster.Node(id).AwaitsApproval,
			Disk: disk.Remote(func(ctx context.Context, request []byte) ([]byte, error) { return a.hub.AskStorage(ctx, id, request) }),
		})
	}
	return stores
}

// tap pours a camera into a track until it is stopped. The camera's gate sees to it that privacy mode gives no clear picture.
func tap(ctx context.Context, from *camera.Camera, track *record.Track) (stop context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	pour := func(cue play.Cue) {
		if cue.Sound != nil {
			track.Sound(*cue.Sound)
		} else {
			track.Picture(cue.Unit, cue.At)
		}
	}
	pourBlurred := func(cue play.Cue) {
		if cue.Unit.Key { // It comes when it is due, and was filmed earlier.
			var now api.Camera
			from.Describe(&now)
			cue.At = cue.At.Add(-seconds(now.DelayMS / 1000))
		}
		pour(cue)
	}
	go func() {
		defer cancel()
		for err := error(nil); ctx.Err() == nil && !errors.Is(err, camera.ErrStopped); {
			if err = from.TapClear(ctx, pour); errors.Is(err, camera.ErrPrivate) {
				err = from.TapBlurred(ctx, pourBlurred)
			}
		}
	}()
	go func() {
		for result := range from.TapResults(ctx) {
			track.Result(result)
		}
	}()
	return func() {
		cancel()
		track.Close()
	}
}

func (a *Appliance) recordingNotices() (notices []string) {
	for _, problem := range a.recordings.Status().Problems {
		notices = append(notices, problem.Message)
	}
	return notices
}

// checkStorage refuses a node that may not, or cannot, be made a storage node.
func (a *Appliance) checkStorage(id, kind string) error {
	if kind != node.Native {
		return api.Errorf(api.Conflict, "recordings are never kept in a browser; choose a machine that runs \"mobilestorm node\"")
	}
	if a.isAppliance(id) {
		return api.Errorf(api.Conflict, "that node is an appliance's own, which records to its own disk already")
	}
	if n, here := a.hub.Nodes()[id]; here && !n.Storage {
		return api.Errorf(api.Conflict, "that node offers no disk; start it with --storage FOLDER")
	}
	return nil
}
