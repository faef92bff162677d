package camera

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	gopLength = 25
	// unitSize makes the camera 2 Mbit/s.
	unitSize = 10_000
)

// stage is a camera in virtual time. Its publisher sends a result with each picture, and its
// renderers put what they were asked to do in place of the picture.
type stage struct {
	*Camera
	t *testing.T

	format              atomic.Pointer[codec.Format]
	renderers, started  atomic.Int32
	snapshots, failures atomic.Int32
	crash               chan struct{}
}

func settings(private bool, areas ...render.Area) Settings {
	policy := video.Policy{Settings: facedetect.Settings{Careful: private}, MaxDelay: 5 * time.Second}
	return Settings{Policy: policy, Private: private, Areas: areas}
}

func startStage(t *testing.T, budget int) *stage {
	s := &stage{t: t, crash: make(chan struct{})}
	s.format.Store(&codec.Format{Codec: codec.H264})
	topology, err := video.Topology("stage", 0)
	require.NoError(t, err)
	home := pipeline.NewWorker("home", 0, nil)
	t.Cleanup(home.Close)
	s.Camera, err = Start(Config{
		Topology: topology, Assignment: pipeline.Assignment{Paused: true}, Settings: settings(false),
		Home: home, Journal: s, Budget: NewBudget(budget),
		Workers: Workers{Render: s.render, Snapshot: s.photograph, WithOpus: func(stream codec.Stream) codec.Stream { return stream }},
	})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	s.Publish(s.publish)
	time.Sleep(2*firstDelay + gopLength/2*interval + interval/2)
	return s
}

func (*stage) NodeName(id string) string     { return id }
func (*stage) GOP(api.GOP)                   {}
func (s *stage) Event(api.EventKind, string) { s.failures.Add(1) }

func (s *stage) publish(ctx context.Context, deliver func(codec.AccessUnit)) error {
	for frame := 0; ; frame++ {
		at := time.Duration(frame) * interval
		unit := codec.AccessUnit{Data: make([]byte, unitSize), PTS: at, DTS: at, Key: frame%gopLength == 0}
		if unit.Key {
			unit.Format = s.format.Load()
		}
		deliver(unit)
		(*observer)(s.Camera).Result(video.Result{PTS: at, Width: 640, Height: 360})
		codec.Listener(ctx)(codec.Sound{Data: []byte{1}, PTS: at})
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func describe(options render.Options, input render.Input) []byte {
	style := map[render.Style]string{render.Blur: "blur", render.Boxes: "boxes", render.Plain: "plain"}[options.Style]
	if options.Style == render.Blur && input.Marks.Width == 0 {
		style = "all blurred"
	}
	if len(options.Areas) > 0 {
		style += " and areas"
	}
	if options.BitRate > 0 {
		style += ", low"
	}
	return []byte(style)
}

func (s *stage) render(_ context.Context, options render.Options, inputs <-chan render.Input, deliver func(codec.AccessUnit)) error {
	s.started.Add(1)
	s.renderers.Add(1)
	defer s.renderers.Add(-1)
	for made := 0; ; {
		select {
		case input, open := <-inputs:
			if !open {
				return nil
			}
			if pts := input.Unit.PTS; !input.Unit.Discard {
				deliver(codec.AccessUnit{Data: describe(options, input), PTS: pts, DTS: pts, Key: made%gopLength == 0, Format: &codec.Format{}})
				made++
			}
		case <-s.crash:
			return errors.New("it crashed")
		}
	}
}

func (s *stage) photograph(_ context.Context, options render.Options, gop []render.Input) ([]byte, error) {
	s.snapshots.Add(1)
	time.Sleep(100 * time.Millisecond)
	return describe(options, gop[len(gop)-1]), nil
}

func (s *stage) described() (camera api.Camera) {
	s.Describe(&camera)
	return camera
}

// spectator notes all that one viewer is shown.
type spectator struct {
	leave context.CancelFunc
	ended chan error

	mu   sync.Mutex
	cues []play.Cue
}

// browser plays only H.264.
var browser = play.Player{Codec: codec.H264, Plays: func(key play.Cue) bool { return key.Unit.Format.Codec == codec.H264 }}

func (s *stage) watch(wish play.Wish) *spectator {
	viewing, err := s.Watch(wish, browser)
	require.NoError(s.t, err)
	return s.run(viewing)
}

func (s *stage) run(viewing play.Viewing) *spectator {
	ctx, leave := context.WithCancel(s.t.Context())
	v := &spectator{leave: leave, ended: make(chan error, 1)}
	go func() {
		v.ended <- viewing(ctx, func(cue play.Cue) {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.cues = append(v.cues, cue)
		})
	}()
	return v
}

// take returns what has been shown since it was last called.
func (v *spectator) take() (cues []play.Cue) {
	v.mu.Lock()
	defer v.mu.Unlock()
	cues, v.cues = v.cues, nil
	return cues
}

// saw is take as the kinds of picture, one for each run.
func (v *spectator) saw() (kinds []string) {
	for _, cue := range v.take() {
		if cue.Size() == unitSize {
			kinds = append(kinds, "clear")
		} else if cue.Sound == nil {
			kinds = append(kinds, string(cue.Unit.Data))
		}
	}
	return slices.Compact(kinds)
}
