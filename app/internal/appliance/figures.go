package appliance

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience/ledger"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

const (
	figuresFile = "audience.db"
	// saveFiguresEvery is the most that a crash loses.
	saveFiguresEvery = 5 * time.Second
	// maxUnsaved bounds, at some tens of megabytes, the series that wait for a disk that takes nothing.
	maxUnsaved = 200_000
)

// figures counts the audience of this appliance's cameras. Counting never waits for the ledger.
type figures struct {
	*ledger.Ledger
	// writing is held while the ledger changes.
	writing sync.Mutex
	// failure is why the last save failed, if it did.
	failure atomic.Pointer[error]

	mu       sync.Mutex
	counters map[*camera.Camera]*audience.Counter
	unsaved  []audience.Series
}

func (a *Appliance) openFigures() (err error) {
	f := &a.figures
	if f.Ledger, err = ledger.Open(a.path(figuresFile)); err != nil {
		return err
	}
	f.counters = map[*camera.Camera]*audience.Counter{}
	a.onClose(func() {
		f.save()
		if err := f.Close(); err != nil {
			slog.Warn("closing the audience figures failed", "error", err)
		}
	})
	a.background(func(ctx context.Context) { every(ctx, saveFiguresEvery, f.save) })
	return nil
}

// reconcileFigures gives each camera a counter, which goes when the camera stops, and each counter its zones.
func (a *Appliance) reconcileFigures() {
	f := &a.figures
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, running := range a.cameras.all() {
		counter := f.counters[running.Camera]
		if counter == nil {
			demo, _ := filepath.Abs(a.path(demoFile)) // If that fails there is no demo camera.
			counter = audience.NewCounter(name, demo != "" && running.record.Config.URL == demo)
			f.counters[running.Camera] = counter
			go f.count(a.ctx, running.Camera, counter)
		}
		counter.SetZones(running.record.Zones)
	}
}

// count runs until the camera stops. If it falls behind and is cut off, the next reconciliation starts another.
func (f *figures) count(ctx context.Context, from *camera.Camera, counter *audience.Counter) {
	for result := range from.TapResults(ctx) {
		f.add(counter, result)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsaved = append(f.unsaved, counter.Drain()...)
	delete(f.counters, from)
}

func (f *figures) add(counter *audience.Counter, result video.Result) {
	arrived := time.Now().Add(-seconds(result.LatencyMS / 1000))
	f.mu.Lock()
	defer f.mu.Unlock()
	if result.Skipped {
		counter.Skip()
	} else {
		counter.Add(facedetect.Result{PTS: result.PTS, Width: result.Width, Height: result.Height, Faces: result.Faces}, arrived)
	}
}

// save writes all that has been counted, or keeps it for the next time.
func (f *figures) save() {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.mu.Lock()
	batch := f.unsaved
	for _, counter := range f.counters {
		batch = append(batch, counter.Drain()...)
	}
	f.unsaved = nil
	f.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := f.Add(batch)
	if err == nil {
		f.failure.Store(nil)
		return
	}
	f.failure.Store(&err)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsaved = append(batch[max(len(batch)-maxUnsaved, 0):], f.unsaved...)
}
