package camera

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
)

func TestPlayoutShowsEachCueOnTimeWithOrWithoutItsResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var shown []play.Cue
		var times []time.Duration
		p := newPlayout(5*time.Second, func(cue play.Cue) { shown, times = append(shown, cue), append(times, time.Since(start)) })
		go p.run(t.Context())

		p.add(codec.AccessUnit{Key: true}, start)
		p.addSound(codec.Sound{PTS: 3 * interval / 2})
		time.Sleep(interval)
		p.add(codec.AccessUnit{PTS: interval, DTS: interval}, time.Now())
		p.annotate(interval, []byte("boxes"), 0)
		time.Sleep(2 * firstDelay)
		p.annotate(0, []byte("late"), 0)

		require.Equal(t, []time.Duration{firstDelay, firstDelay + interval, firstDelay + 3*interval/2}, times)
		require.Nil(t, shown[0].Overlay)
		require.Equal(t, "boxes", string(shown[1].Overlay))
		require.NotNil(t, shown[2].Sound)
	})
}

func TestBFramesAreKnownAtTheirKeyUnitAndUntilTheCameraReconnects(t *testing.T) {
	p := newPlayout(time.Second, nil)
	add := func(key bool, pts time.Duration) { p.add(codec.AccessUnit{Key: key, PTS: pts}, time.Now()) }
	add(true, 0)
	add(true, 1)
	add(false, 3)
	add(false, 2)
	add(true, 4)
	p.reconnected()
	add(true, 5)
	for i, want := range []bool{false, true, true, true, true, false} {
		require.Equal(t, want, p.pictures[i].Reordered, "picture %d", i)
	}
}

func TestASlowSubscriberIsCutOffAndHoldsUpNobody(t *testing.T) {
	b := newBroadcast[int]()
	leaving, leave := context.WithCancel(t.Context())
	slow, quick, gone := b.subscribe(t.Context(), 2), b.subscribe(t.Context(), 2), b.subscribe(leaving, 2)
	leave()
	require.Empty(t, drained(gone))
	for i := range 5 {
		b.send(i)
		require.Equal(t, i, <-quick)
	}
	require.Equal(t, []int{0, 1}, drained(slow))
	b.close()
	require.Empty(t, drained(quick))
	require.Empty(t, drained(b.subscribe(t.Context(), 1)))
}

func drained[T any](queue <-chan T) (values []T) {
	for value := range queue {
		values = append(values, value)
	}
	return values
}

func TestARelayPrimesFromTheCurrentGOPUnlessThatIsStaleOrHuge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRelay()
		send := func(key bool, size int) {
			r.send(play.Cue{At: time.Now(), Unit: codec.AccessUnit{Key: key, Data: make([]byte, size)}})
		}
		send(false, 1)
		require.Empty(t, r.gop())
		for _, key := range []bool{true, false, true, false, false} {
			send(key, 1)
			r.send(play.Cue{Sound: &codec.Sound{}})
		}
		require.Len(t, r.gop(), 3)
		time.Sleep(staleAfter)
		require.Empty(t, r.gop())

		send(true, 1)
		send(false, maxPrimer)
		go func() {
			time.Sleep(interval)
			send(false, 1)
			send(true, 7)
		}()
		require.Equal(t, 7, r.await(t.Context())[0].Size())
	})
}
