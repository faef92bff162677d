package video

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func (c *fakeCamera) gopsOf(worker string) (count int) {
	for _, gop := range c.gops {
		if gop.Worker == worker {
			count++
		}
	}
	return count
}

func (c *fakeCamera) worstLatency() (worst time.Duration) {
	for _, result := range c.results {
		worst = max(worst, time.Duration(result.LatencyMS*float64(time.Millisecond)))
	}
	return worst
}

func TestUnequalNodesCarryNearlyTheirSum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Together they do 1.05 times what the camera needs. In equal shares they would do 0.45.
		v := newVenue(t, 0, "slow", "middling", "fast")
		for i, n := range v.nodes {
			n.machine.setPace(interval * 100 / (15 << i))
		}
		camera := v.addCamera()
		camera.play(upTo(3000), nil)
		require.Less(t, len(camera.skipped(t, 3000)), 30)
		require.IsIncreasing(t, []int{0, camera.gopsOf("slow"), camera.gopsOf("middling"), camera.gopsOf("fast")})
	})
}

func TestAGOPThatWillBeLateGetsASecondNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, time.Millisecond, "a", "b")
		camera := v.addCamera()
		// It keeps answering and making progress, so it is never suspect.
		time.AfterFunc(3*time.Second, func() { v.nodes[0].machine.setPace(900 * time.Millisecond) })
		camera.play(upTo(500), nil)
		requireFrames(t, camera.results, 500)
		require.NotEmpty(t, camera.replays)
		require.Less(t, camera.worstLatency(), maxDelay)
	})
}

func TestOverloadIsSharedByPriorityAndEndsWithTheLoad(t *testing.T) {
	const overloaded, frames = 2000, 2300
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, interval/2, "a")
		var playing sync.WaitGroup
		others := make([]*fakeCamera, 5)
		for i := range others {
			others[i] = v.addCamera()
			playing.Go(func() { others[i].play(upTo(overloaded), nil) })
			time.Sleep(time.Millisecond)
		}
		stage := v.addCamera()
		stage.policy.Priority = 3
		stage.SetPolicy(stage.policy)
		stage.play(upTo(frames), nil)
		playing.Wait()

		// Once the shares have settled, two cameras' worth of capacity goes to eight of them.
		analysed := func(skipped []int) float64 {
			before, _ := slices.BinarySearch(skipped, overloaded/2)
			return 1 - float64(len(skipped)-before)/(overloaded/2)
		}
		for _, other := range others {
			require.InDelta(t, 0.25, analysed(other.skipped(t, overloaded)), 0.05)
		}
		skipped := stage.skipped(t, frames)
		require.InDelta(t, 0.75, analysed(skipped), 0.08)
		require.Less(t, stage.worstLatency(), maxDelay+time.Second)

		recovered := overloaded + int(3*time.Second/interval)
		require.Less(t, skipped[len(skipped)-1], recovered)
		machine := &v.nodes[0].machine
		require.Less(t, machine.firstSparse, time.Duration(skipped[0])*interval, "scans are thinned before anything is shed")
		require.Less(t, machine.lastSparse, time.Duration(recovered)*interval)
	})
}

func TestAWorkerThatIsNoLongerAllowedIsSentNothingMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, time.Millisecond, "a", "b")
		camera := v.addCamera()
		var barred atomic.Pointer[string]
		camera.policy.Allows = func(worker, codec string) bool {
			return codec == "fake" && (barred.Load() == nil || worker != *barred.Load())
		}
		camera.SetPolicy(camera.policy)

		var victim *fakeNode
		var decoded int64
		camera.play(func(n int) bool {
			if n == 0 {
				time.AfterFunc(5*interval+interval/2, func() {
					victim = v.nodes[slices.IndexFunc(v.nodes, func(n *fakeNode) bool { return n.machine.decoded.Load() > 0 })]
					decoded = victim.machine.decoded.Load()
					barred.Store(&victim.name)
				})
			}
			return n < 100
		}, nil)
		requireFrames(t, camera.results, 100)
		require.NotNil(t, barred.Load())
		require.Equal(t, decoded, victim.machine.decoded.Load())
	})
}
