package camera

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	ample = 1e9
	// awhile outlasts the delay and a GOP.
	awhile = 3 * time.Second
)

var everyWish = []play.Wish{play.Cheapest, play.Unconverted, play.Converted, play.Rendered}

func onStage(t *testing.T, budget int, test func(*testing.T, *stage)) {
	synctest.Test(t, func(t *testing.T) { test(t, startStage(t, budget)) })
}

func TestARenditionIsEncodedOnceAndOnlyWhileItIsWatched(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		plain := s.watch(play.Cheapest)
		time.Sleep(awhile)
		require.Equal(t, []string{"clear"}, plain.saw())
		require.Zero(t, s.started.Load())

		first, second := s.watch(play.Rendered), s.watch(play.Rendered)
		synctest.Wait()
		require.Len(t, first.take(), 1, "it starts at the present picture, and waits for no keyframe")
		first.leave()
		time.Sleep(awhile)
		require.Equal(t, []string{"boxes"}, second.saw())
		require.EqualValues(t, 1, s.started.Load())

		s.crash <- struct{}{}
		time.Sleep(awhile)
		require.Equal(t, []string{"boxes"}, second.saw())
		require.EqualValues(t, 1, s.failures.Load())

		second.leave()
		synctest.Wait()
		require.Zero(t, s.renderers.Load())
		require.Equal(t, 1, s.described().Viewers)
	})
}

func TestAViewerFollowsTheCameraToTheCheapestLook(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		easy, choosy := s.watch(play.Cheapest), s.watch(play.Unconverted)
		s.format.Store(&codec.Format{Codec: codec.H265})
		time.Sleep(awhile)
		require.ErrorIs(t, <-choosy.ended, play.ErrUnplayable)
		_, err := s.Watch(play.Unconverted, browser)
		require.ErrorIs(t, err, play.ErrUnplayable)

		converted := s.watch(play.Converted)
		time.Sleep(awhile)
		for _, cue := range converted.take() {
			require.NotEmpty(t, cue.Overlay, "a converted picture keeps its boxes")
		}
		s.format.Store(&codec.Format{Codec: codec.H264})
		time.Sleep(2 * awhile)
		require.ErrorIs(t, <-converted.ended, errNewFormat)
		require.Equal(t, []string{"clear", "plain", "clear"}, easy.saw())
		require.Zero(t, s.renderers.Load())
	})
}

func TestPrivacyCutsViewersAndLetsNothingClearOut(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		var before, after []*spectator
		for _, wish := range everyWish {
			before = append(before, s.watch(wish))
		}
		unstarted, err := s.Watch(play.Cheapest, browser)
		require.NoError(t, err)
		time.Sleep(awhile)
		for _, v := range before {
			require.NotEmpty(t, v.take())
		}

		s.Configure(settings(true))
		for _, wish := range everyWish {
			after = append(after, s.watch(wish))
		}
		require.ErrorIs(t, unstarted(t.Context(), func(play.Cue) { t.Error("a viewing outlived the switch") }), errCutOff)
		time.Sleep(awhile)
		for _, v := range before {
			require.ErrorIs(t, <-v.ended, errCutOff)
			require.Empty(t, v.take())
		}
		require.EqualValues(t, 1, s.renderers.Load())

		s.Configure(settings(true, render.Area{0, 0, 1, 0.5}))
		time.Sleep(awhile)
		for _, v := range after {
			require.Equal(t, []string{"all blurred", "blur", "blur and areas"}, v.saw())
		}
		require.Equal(t, api.CameraLive, s.described().State)
	})
}

func TestOnlyGOPsThatBeganAfterTheSwitchAreTrustedEitherWay(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		nextGOP := func() time.Duration {
			return time.Duration(s.described().FramesReceived/gopLength+1) * gopLength * interval
		}
		firstOf := func(v *spectator, matches func(play.Cue) bool) time.Duration {
			time.Sleep(awhile)
			cues := v.take()
			return cues[slices.IndexFunc(cues, matches)].Unit.PTS
		}
		want := nextGOP()
		s.Configure(settings(true))
		v := s.watch(play.Cheapest)
		require.Equal(t, want, firstOf(v, func(cue play.Cue) bool { return string(cue.Unit.Data) != "all blurred" }))

		want = nextGOP()
		s.Configure(settings(false))
		require.Equal(t, want, firstOf(v, func(cue play.Cue) bool { return cue.Size() == unitSize }), "what was filmed in private stays so")
	})
}

func TestPrivacyWithoutCareBlursEverything(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		careless := settings(true)
		careless.Policy.Settings.Careful = false
		s.Configure(careless)
		v := s.watch(play.Cheapest)
		time.Sleep(awhile)
		require.Equal(t, []string{"all blurred"}, v.saw())
	})
}

func TestASnapshotIsSharedButNeverOutlivesTheSwitch(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		snapshot := func() string {
			jpeg, err := s.Snapshot(t.Context())
			require.NoError(t, err)
			return string(jpeg)
		}
		require.Equal(t, []string{"boxes", "boxes"}, []string{snapshot(), snapshot()})
		require.EqualValues(t, 1, s.snapshots.Load())
		s.Configure(settings(true))
		require.Equal(t, "all blurred", snapshot(), "one that was cached")

		s.Configure(settings(false))
		time.Sleep(awhile)
		time.AfterFunc(time.Millisecond, func() { s.Configure(settings(true)) })
		require.Equal(t, "all blurred", snapshot(), "one that was being made")

		s.CutPublisher()
		time.Sleep(awhile + staleAfter)
		_, err := s.Snapshot(t.Context())
		require.ErrorIs(t, err, ErrNoPicture)
	})
}

func TestPastTheBudgetNewViewersShareOneLowRendition(t *testing.T) {
	onStage(t, 5_000_000, func(t *testing.T, s *stage) {
		var viewers []*spectator
		for range 6 { // All at once, before any has been sent a byte.
			viewers = append(viewers, s.watch(play.Cheapest))
			synctest.Wait()
		}
		screen := s.watch(play.Rendered)
		time.Sleep(2 * awhile)
		for i, want := range []string{"clear", "clear", "plain, low", "plain, low", "plain, low", "plain, low"} {
			require.Equal(t, []string{want}, viewers[i].saw(), "viewer %d", i)
		}
		require.Equal(t, []string{"boxes"}, screen.saw())
		camera := s.described()
		require.Equal(t, []int{7, 4, 2}, []int{camera.Viewers, camera.LowRateViewers, camera.Renditions})
		require.InEpsilon(t, 4, camera.OutgoingMbps, 0.05)

		for _, v := range append(viewers, screen) {
			v.leave()
		}
		time.Sleep(2 * awhile)
		late := s.watch(play.Cheapest)
		time.Sleep(awhile)
		require.Equal(t, []string{"clear"}, late.saw())
	})
}

func TestSoundIsASwitchThatKeepsThePublisher(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		viewers := []*spectator{s.watch(play.Cheapest), s.watch(play.Rendered)}
		for _, on := range []bool{false, true, false} {
			changed := settings(false)
			changed.Sound = on
			s.Configure(changed)
			time.Sleep(awhile)
			require.Equal(t, on, s.HasSound())
			for _, v := range viewers {
				due, heard := map[time.Duration]time.Time{}, 0
				cues := v.take()
				for _, cue := range cues {
					if cue.Sound == nil {
						due[cue.Unit.PTS] = cue.At
					}
				}
				for _, cue := range cues {
					if cue.Sound != nil {
						heard++
						require.Equal(t, due[cue.Sound.PTS], cue.At)
					}
				}
				require.Equal(t, on, heard > 0)
			}
		}
	})
}

func TestTapsObeyTheGate(t *testing.T) {
	onStage(t, ample, func(t *testing.T, s *stage) {
		require.ErrorIs(t, s.TapBlurred(t.Context(), nil), ErrNotPrivate)
		own, results := s.run(s.TapClear), s.TapResults(t.Context())
		time.Sleep(awhile)
		cues := own.take()
		require.True(t, cues[0].Unit.Key)
		require.EqualValues(t, s.described().FramesReceived-1, cues[len(cues)-1].Unit.PTS/interval, "it is not held back")
		require.NotEmpty(t, results)

		s.Configure(settings(true))
		require.ErrorIs(t, s.TapClear(t.Context(), nil), ErrPrivate)
		blurred := s.run(s.TapBlurred)
		time.Sleep(awhile)
		require.ErrorIs(t, <-own.ended, ErrPrivate)
		require.Empty(t, own.take())
		require.Zero(t, s.described().Viewers)

		s.Configure(settings(true, render.Area{0, 0, 1, 0.5}))
		time.Sleep(awhile)
		s.Configure(settings(false))
		require.ErrorIs(t, <-blurred.ended, ErrNotPrivate)
		require.Equal(t, []string{"all blurred", "blur", "blur and areas"}, blurred.saw())

		own = s.run(s.TapClear)
		synctest.Wait()
		require.Empty(t, own.take(), "the GOP so far was filmed in private")
		s.Close()
		require.ErrorIs(t, <-own.ended, ErrStopped)
	})
}
