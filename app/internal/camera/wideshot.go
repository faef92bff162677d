package camera

import (
	"math"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// wideShot stands between the operator's policy and the feed. Unless the operator has set min_face,
// it has a GOP probed now and then, and sets the size that the probes ask for.
type wideShot struct {
	feed *video.Feed
	// detector names the build's model.
	detector string

	mu            sync.Mutex
	policy        video.Policy
	chooser       facedetect.WideShot
	width, height int
	strained      bool
}

func (w *wideShot) automatic() bool {
	return w.policy.Settings.MinFace == 0 && w.detector == facedetect.YuNet
}

func (w *wideShot) inUse() video.Policy {
	policy := w.policy
	if w.automatic() {
		policy.Settings.MinFace = w.chooser.MinFace()
	}
	return policy
}

func (w *wideShot) setPolicy(policy video.Policy) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.policy = policy
	w.feed.SetPolicy(w.inUse())
}

// beginGOP comes before a key unit is pushed.
func (w *wideShot) beginGOP(now time.Time, strained bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.strained = strained
	policy := w.inUse()
	policy.Settings.Probe = !strained && w.automatic() && w.chooser.TakeProbe(now, w.width, w.height)
	w.feed.SetPolicy(policy)
}

func (w *wideShot) note(result video.Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if latency := time.Duration(result.LatencyMS * float64(time.Millisecond)); latency > w.policy.MaxDelay/2 && !result.Skipped {
		w.chooser.Retreat(time.Now())
	}
	if w.width, w.height = result.Width, result.Height; result.Probe != nil {
		w.chooser.Learn(result.Probe, w.width, w.height)
	} else if w.strained && w.automatic() && !result.Skipped {
		w.chooser.Relax(time.Now(), result.Faces, w.width, w.height)
	}
}

func (w *wideShot) describe(camera *api.Camera) {
	w.mu.Lock()
	defer w.mu.Unlock()
	minFace, cost := facedetect.Reach(w.detector, w.inUse().Settings, w.width, w.height)
	camera.MinFaceInUse, camera.ScanCost = math.Round(minFace*1e4)/1e4, math.Round(cost*10)/10
}
