package video

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// These run in virtual time, and fail if a goroutine is left at the end.

func TestEveryFrameComesOutOnceThrough200RandomFaults(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				v := newVenue(t, interval/8, "a", "b", "c", "d")
				cameras := []*fakeCamera{v.addCamera(), v.addCamera()}
				var over atomic.Bool
				var playing sync.WaitGroup
				frames := make([]int, len(cameras))
				for i, camera := range cameras {
					playing.Go(func() { frames[i] = camera.play(func(int) bool { return !over.Load() }, nil) })
				}

				// Two lanes of faults overlap. Each has two nodes of its own, so that two always stand.
				var lanes sync.WaitGroup
				for lane := range 2 {
					random := rand.New(rand.NewPCG(random.Uint64(), 0))
					lanes.Go(func() {
						for range 100 {
							strike(random, v, v.nodes[2*lane+random.IntN(2)], cameras)
							time.Sleep(time.Duration(random.IntN(1000)) * time.Millisecond)
						}
					})
				}
				lanes.Wait()
				over.Store(true)
				playing.Wait()

				for i, camera := range cameras {
					requireFrames(t, camera.results, frames[i])
					require.Greater(t, len(camera.replays), 20, "the faults must have hit something")
				}
			})
		})
	}
}

func strike(random *rand.Rand, v *venue, victim *fakeNode, cameras []*fakeCamera) {
	lasts := time.Duration(random.IntN(3000)) * time.Millisecond
	switch kind := random.IntN(4); kind {
	case 0, 1:
		victim.stop([]error{pipeline.ErrWorkerLost, pipeline.ErrWorkerCrashed}[kind])
		time.Sleep(lasts)
		victim.start()
	case 2:
		victim.wire.Hold(true)
		time.Sleep(lasts)
		victim.wire.Hold(false)
	case 3:
		for _, camera := range cameras {
			camera.job.Reassign(assign(slices.DeleteFunc(slices.Clone(v.nodes), func(n *fakeNode) bool { return n == victim })))
		}
		time.Sleep(lasts)
		for _, camera := range cameras {
			camera.job.Reassign(assign(v.nodes))
		}
	}
}

func TestResultsDoNotWaitForTheEndOfTheGOP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera := newVenue(t, time.Millisecond, "a", "b").addCamera()
		camera.play(upTo(100), nil)
		requireFrames(t, camera.results, 100)
		for _, result := range camera.results {
			require.Less(t, result.LatencyMS, inUnits(gopLength*interval/2, time.Millisecond))
		}
		require.NotEqual(t, camera.gops[0].Worker, camera.gops[1].Worker)
	})
}

func TestSlowNodesCarryACameraThatNoneCouldAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera := newVenue(t, interval*5/2, "a", "b", "c", "d").addCamera()
		camera.play(upTo(1000), nil)
		requireFrames(t, camera.results, 1000)
	})
}

func TestADamagedFrameIsMarkedSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera := newVenue(t, time.Millisecond, "a").addCamera()
		camera.play(upTo(30), map[int]byte{10: damaged, 29: damaged})
		require.Equal(t, []int{10, 29}, camera.skipped(t, 30))
	})
}

func TestAGOPThatCrashesEveryWorkerIsGivenUpAlone(t *testing.T) {
	for _, nodes := range [][]string{{"a"}, {"a", "b", "c"}} {
		synctest.Test(t, func(t *testing.T) {
			v := newVenue(t, time.Millisecond, nodes...)
			poisoned, innocent := v.addCamera(), v.addCamera()
			var playing sync.WaitGroup
			playing.Go(func() { innocent.play(upTo(200), nil) })
			poisoned.play(upTo(200), map[int]byte{51: deadly})
			playing.Wait()

			require.Equal(t, []int{50, 51, 52, 53, 54, 55, 56, 57, 58, 59}, poisoned.skipped(t, 200))
			require.Len(t, poisoned.gaveUp, 1)
			require.EqualError(t, poisoned.gaveUp[0], "gave up on GOP 5 at attempt 5: its worker crashed")
			requireFrames(t, innocent.results, 200)
		})
	}
}

func TestWithNoNodeFramesAreSkippedWithinTheLongestDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera := newVenue(t, 0).addCamera()
		camera.play(upTo(300), nil)
		require.Len(t, camera.skipped(t, 300), 300)
		require.ErrorIs(t, camera.shed[0], pipeline.ErrNoTask)
		for _, result := range camera.results {
			require.Less(t, result.LatencyMS, inUnits(maxDelay+200*time.Millisecond, time.Millisecond))
		}
	})
}

func TestAnOverloadedExecutorShedsWholeGOPsFairly(t *testing.T) {
	const frames = 1500
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, interval/2, "a")
		cameras := make([]*fakeCamera, 6)
		var playing sync.WaitGroup
		for i := range cameras {
			cameras[i] = v.addCamera()
			playing.Go(func() { cameras[i].play(upTo(frames), nil) })
			time.Sleep(time.Millisecond)
		}
		playing.Wait()

		for _, camera := range cameras {
			skipped := camera.skipped(t, frames)
			require.InDelta(t, frames/3, frames-len(skipped), frames/20, "each gets its sixth of two cameras' worth")
			require.Zero(t, len(skipped)%gopLength)
			require.Empty(t, camera.gaveUp)
			for _, result := range camera.results {
				require.Less(t, result.LatencyMS, inUnits(maxDelay+time.Second, time.Millisecond))
			}
		}
	})
}
