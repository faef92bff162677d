package camera

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const interval = 40 * time.Millisecond

// rehearsal drives a pace with a camera whose pictures arrive on time unless they are said to be late.
type rehearsal struct {
	pace
	start time.Time
	dts   time.Duration
}

func rehearse(maxDelay time.Duration) *rehearsal {
	return &rehearsal{pace: newPace(maxDelay), start: time.Unix(1e9, 0)}
}

func (r *rehearsal) next(late, latency time.Duration) (arrived, due time.Time) {
	r.dts += interval
	arrived = r.start.Add(r.dts + late)
	r.noteLatency(latency, arrived)
	return arrived, r.due(r.dts, arrived)
}

// run returns how long the last picture waits.
func (r *rehearsal) run(length, latency time.Duration) time.Duration {
	var arrived, due time.Time
	for range length / interval {
		arrived, due = r.next(0, latency)
	}
	return due.Sub(arrived)
}

func TestTheDelayFollowsTheSlowestRecentResult(t *testing.T) {
	r := rehearse(5 * time.Second)
	require.Equal(t, firstDelay, r.run(interval, 0))
	require.Equal(t, 2*time.Second+delayMargin, r.run(20*time.Second, 2*time.Second))
	require.Equal(t, 2*time.Second+delayMargin, r.run(peakMemory-time.Second, 0), "one slow result holds it up")
	require.Equal(t, 100*time.Millisecond+delayMargin, r.run(2*time.Minute, 100*time.Millisecond))
	require.Equal(t, 5*time.Second, r.run(time.Minute, time.Minute))
	require.Equal(t, 600*time.Millisecond, rehearse(600*time.Millisecond).run(interval, 0))
}

func TestPicturesAreEvenlySpacedWhateverTheJitterAndLatency(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rehearse(5 * time.Second)
		_, last := r.next(0, 0)
		for range 200 {
			late, latency := rapid.IntRange(0, 500).Draw(t, "late"), rapid.IntRange(0, 8000).Draw(t, "latency")
			_, due := r.next(time.Duration(late)*time.Millisecond, time.Duration(latency)*time.Millisecond)
			require.InEpsilon(t, interval, due.Sub(last), 2*slowerBy+0.001)
			last = due
		}
	})
}

func TestAJumpOfTheClockIsFollowedAtOnce(t *testing.T) {
	for _, jump := range []time.Duration{time.Hour, -time.Hour} {
		r := rehearse(5 * time.Second)
		r.run(time.Second, 0)
		arrived, due := r.next(jump, 0)
		require.Equal(t, firstDelay, due.Sub(arrived))
	}
}
