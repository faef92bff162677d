package camera

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// send gives a signal so many seconds of video at 10 frames a second, with a report in each.
func (s *signal) send(seconds, gop int, reordered bool, report codec.Reception) {
	const frame = 100 * time.Millisecond
	for i := range seconds * 10 {
		unit := codec.AccessUnit{Key: i%gop == 0, PTS: time.Duration(i) * frame, DTS: time.Duration(i) * frame}
		if reordered && i%2 == 1 {
			unit.PTS += 2 * frame
		}
		if s.noteUnit(unit); i%10 == 9 {
			s.noteReception(report)
		}
	}
}

func TestTheAdviceNamesTheSettingToChange(t *testing.T) {
	for want, c := range map[string]struct {
		gop       int
		reordered bool
		report    codec.Reception
	}{
		"keyframe (I-frame) interval": {gop: 80},
		"intra-refresh":               {gop: 1000, report: codec.Reception{Refreshes: 1}},
		"B-frames":                    {gop: 20, reordered: true},
		"being lost":                  {gop: 20, report: codec.Reception{Packets: 97, Lost: 3}},
		"too large":                   {gop: 20, report: codec.Reception{Oversized: 1}},
	} {
		var s signal
		s.send(9, c.gop, c.reordered, c.report)
		advice := s.describe().Advice
		require.Len(t, advice, 1, want)
		assert.Contains(t, advice[0], want)
		s.disconnected()
		assert.Empty(t, s.describe().Advice)
	}
}

func TestAnOrdinaryCameraGetsFiguresAndNoAdvice(t *testing.T) {
	var s signal
	s.send(1, 20, false, codec.Reception{Packets: 10, Lost: 90})
	assert.Zero(t, s.describe().GOPFrames, "it is too soon to say")

	// Early loss is forgotten, and a scene cut is no intra-refresh.
	s.send(11, 20, false, codec.Reception{Packets: 995, Lost: 5, Refreshes: 1})
	got := s.describe()
	assert.Equal(t, []any{20, 2.0, 0.5, false}, []any{got.GOPFrames, got.GOPSeconds, got.LossPercent, got.BFrames})
	assert.Empty(t, got.Advice)
}

func TestAFeedThatCannotBeCutStaysOnASteadyWorker(t *testing.T) {
	var c Camera
	allows := c.policy(Settings{
		Policy: video.Policy{Allows: func(worker, _ string) bool { return worker != "stranger" }},
		Steady: func(worker, _ string) bool { return worker != "phone" },
	}).Allows
	allowed := func() []bool { return []bool{allows("laptop", ""), allows("phone", ""), allows("stranger", "")} }

	c.signal.send(9, 1000, false, codec.Reception{})
	assert.Equal(t, []bool{true, true, false}, allowed())
	c.signal.send(11, 1000, false, codec.Reception{})
	assert.Equal(t, []bool{true, false, false}, allowed())
	c.signal.send(3, 10, false, codec.Reception{})
	assert.Equal(t, []bool{true, true, false}, allowed(), "its setting has been mended")
}

func TestAFeedIsRestartedOnlyWhenSomethingWaits(t *testing.T) {
	var c Camera
	c.signal.send(11, 1000, false, codec.Reception{})
	assert.False(t, c.monitor(codec.Reception{}))
	c.signal.wantKey()
	assert.True(t, c.monitor(codec.Reception{}))

	c.status.latest.Skipped = true
	c.signal.send(9, 1000, false, codec.Reception{})
	assert.False(t, c.monitor(codec.Reception{}), "a key unit may yet come")
	c.signal.send(11, 1000, false, codec.Reception{})
	assert.True(t, c.monitor(codec.Reception{}))
}

func TestOneViewerTooManyIsRefusedUntilAnotherLeaves(t *testing.T) {
	c := &Camera{audience: &audience{budget: NewBudget(1)}, gate: newGate(t.Context(), privacy{})}
	other := &audience{budget: c.audience.budget}
	var last *seat
	for range maxViewers {
		last = other.enter()
	}
	_, err := c.Watch(play.Cheapest, play.Player{})
	require.ErrorIs(t, err, ErrFull)
	last.leave()
	_, err = c.Watch(play.Cheapest, play.Player{})
	require.NoError(t, err)
}

// connect starts a camera that pulls a stream.
func connect(t *testing.T, stream codec.Stream) *Camera {
	topology, err := video.Topology("stage", 0)
	require.NoError(t, err)
	home := pipeline.NewWorker("home", 0, nil)
	t.Cleanup(home.Close)
	c, err := Start(Config{
		Topology: topology, Assignment: pipeline.Assignment{Paused: true}, Settings: settings(false), Pull: stream,
		Home: home, Journal: &stage{}, Budget: NewBudget(1),
	})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestAConnectionThatIsNoUseIsDroppedAndDialledAgain(t *testing.T) {
	for want, side := range map[string]int{"over the limit of 67 megapixels": 8200, "sent no video for 5s": 64} {
		synctest.Test(t, func(t *testing.T) {
			var dialled atomic.Int32
			c := connect(t, func(ctx context.Context, deliver func(codec.AccessUnit)) error {
				dialled.Add(1)
				deliver(codec.AccessUnit{Key: true, Format: &codec.Format{Codec: codec.H264, Width: side, Height: side}})
				<-ctx.Done() // It stays connected, and sends no more.
				return ctx.Err()
			})
			time.Sleep(nextFrameWithin + 2*firstRetry)
			var described api.Camera
			c.Describe(&described)
			assert.Contains(t, described.Signal.LastError, want)
			assert.Greater(t, dialled.Load(), int32(1))
			assert.Equal(t, side > 8192, described.FramesReceived == 0)
		})
	}
}

func TestARefusedLoginIsTriedRarelyUntilASettingChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dialled atomic.Int32
		c := connect(t, func(context.Context, func(codec.AccessUnit)) error {
			dialled.Add(1)
			return fmt.Errorf("the camera %w", codec.ErrLoginRefused)
		})
		time.Sleep(20 * time.Minute)
		assert.EqualValues(t, 3, dialled.Load())
		time.Sleep(2 * time.Hour)
		assert.EqualValues(t, 7, dialled.Load())
		var described api.Camera
		c.Describe(&described)
		assert.Contains(t, described.Error, "when you change a setting")

		c.Configure(settings(false))
		synctest.Wait()
		assert.EqualValues(t, 8, dialled.Load())
	})
}
