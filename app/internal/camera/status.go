package camera

import (
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// recent is how far back the latency figure looks, and how long trouble with analysis is shown.
const recent = 5 * time.Second

type status struct {
	state api.CameraState
	// failure is why the last connection ended.
	failure  string
	format   codec.Format
	lastUnit time.Time

	// trouble is why frames were last left without results.
	trouble   string
	troubleAt time.Time
	latest    video.Result
	latencies []latency

	received, analysed, skipped, replays uint64
}

type latency struct {
	at time.Time
	ms float64
}

// Describe fills in what only the running camera knows.
func (c *Camera) Describe(camera *api.Camera) {
	camera.DelayMS, camera.SoundArriving = float64(c.playout.currentDelay().Milliseconds()), c.HasSound()
	camera.Signal = c.signal.describe()
	c.audience.describe(camera)
	c.wideShot.describe(camera)
	camera.Renditions = c.gate.current().countRenditions()
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.status
	camera.State, camera.Error = s.state, s.failure
	camera.Codec, camera.Width, camera.Height = s.format.Codec, s.latest.Width, s.latest.Height
	if camera.Width == 0 { // No node has decoded the latest frame.
		camera.Width, camera.Height = s.format.UprightSize()
	}
	camera.FramesReceived, camera.FramesAnalysed, camera.FramesSkipped = s.received, s.analysed, s.skipped
	camera.Replays = s.replays
	if s.state != api.CameraLive {
		return
	}
	camera.Faces, camera.LatencyMS = len(s.latest.Faces), s.latencyPercentile(0.95)
	if time.Since(s.troubleAt) < recent {
		camera.Error = s.trouble
	}
}

func (s *status) forgetOldLatencies() {
	for len(s.latencies) > 0 && time.Since(s.latencies[0].at) > recent {
		s.latencies = s.latencies[1:]
	}
}

func (s *status) latencyPercentile(share float64) float64 {
	s.forgetOldLatencies()
	if len(s.latencies) == 0 {
		return 0
	}
	sorted := make([]float64, len(s.latencies))
	for i, sample := range s.latencies {
		sorted[i] = sample.ms
	}
	slices.Sort(sorted)
	return sorted[int(share*float64(len(sorted)))]
}

func (c *Camera) noteUnit(unit codec.AccessUnit, arrived time.Time) {
	c.audience.incoming.add(len(unit.Data))
	c.signal.noteUnit(unit)
	c.mu.Lock()
	defer c.mu.Unlock()
	if unit.Format != nil {
		c.status.format = *unit.Format
	}
	if c.status.state != api.CameraLive {
		c.log().Info("the camera is live", "codec", c.status.format.Codec)
	}
	c.status.state, c.status.failure, c.status.lastUnit = api.CameraLive, "", arrived
	c.status.received++
}

// observer is the camera as its feed sees it.
type observer Camera

func (o *observer) Result(result video.Result) {
	if !result.Skipped {
		result.Node = o.journal.NodeName(result.Node)
	}
	line := result.Line()
	o.history.Add(result)
	o.wideShot.note(result)
	o.results.send(line)
	o.findings.send(result)
	if !result.Skipped {
		o.playout.annotate(result.PTS, line, time.Duration(result.LatencyMS*float64(time.Millisecond)))
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	s := &o.status
	if s.latest = result; result.Skipped {
		s.skipped++
		return
	}
	s.analysed++
	s.forgetOldLatencies()
	s.latencies = append(s.latencies, latency{time.Now(), result.LatencyMS})
}

func (o *observer) Finished(gop video.GOPReport) {
	record := api.GOP{Time: time.Now(), Camera: o.name, Number: gop.Number, Frames: gop.Frames, Attempts: gop.Attempts}
	if gop.Worker != "" {
		record.Node, record.NodeID = o.journal.NodeName(gop.Worker), gop.Worker
	}
	o.journal.GOP(record)
}

func (o *observer) Replayed(gop uint64, cause error) {
	o.mu.Lock()
	o.status.replays++
	o.mu.Unlock()
	o.journal.Event(api.EventReplay, fmt.Sprintf("GOP %d of %s is replayed: %v", gop, o.name, cause))
}

func (o *observer) Shed(cause error) {
	o.noteTrouble(fmt.Sprintf("frames are being skipped because %v; add a node to the cluster, or raise its size", cause))
}

func (o *observer) GaveUp(cause error) {
	o.noteTrouble(cause.Error())
	o.journal.Event(api.EventFailure, fmt.Sprintf("%s: %v", o.name, cause))
}

func (o *observer) noteTrouble(trouble string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.status.trouble, o.status.troubleAt = trouble, time.Now()
}

// HasSound reports whether sound is on, and arriving.
func (c *Camera) HasSound() bool { return c.soundOn.Load() && c.soundRate.bitRate() > 0 }
