package video

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// fakeJob keeps a recording's results in memory, across runs.
type fakeJob struct {
	mu       sync.Mutex
	kept     map[uint64]Mapped
	doubled  int
	deadline time.Time
}

func (j *fakeJob) start(ctx context.Context, v *venue, file *fakeFile) *Map {
	topology, err := Topology("job", 0)
	require.NoError(v.t, err)
	if j.kept == nil {
		j.kept = map[uint64]Mapped{}
	}
	mapping, err := StartMap(ctx, v.home, topology, assign(v.nodes), Recording{
		Source: file, Units: file.length, Settings: facedetect.DefaultSettings(), Deadline: j.deadline,
		Has: func(gop uint64) bool {
			j.mu.Lock()
			defer j.mu.Unlock()
			return j.kept[gop].Worker != ""
		},
		Keep: func(mapped Mapped) error {
			j.mu.Lock()
			defer j.mu.Unlock()
			j.doubled += min(len(j.kept[mapped.GOP].Results), 1)
			j.kept[mapped.GOP] = mapped
			return nil
		},
	})
	require.NoError(v.t, err)
	return mapping
}

func (j *fakeJob) reduce() (results []Result) {
	Reduce(func(yield func([]facedetect.Result) bool) {
		for _, gop := range slices.Sorted(maps.Keys(j.kept)) {
			yield(j.kept[gop].Results)
		}
	}, func(result Result) { results = append(results, result) })
	return results
}

func TestAJobEqualsALocalRunThroughFailuresAndARestart(t *testing.T) {
	const frames = 2003
	local, err := analyzeFake(t, &fakeFile{length: frames}, 1, nil)
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		v, job := newVenue(t, 30*time.Millisecond, "a", "b", "c"), &fakeJob{}
		ctx, cancel := context.WithTimeout(t.Context(), 12*time.Second)
		defer cancel()
		first := job.start(ctx, v, &fakeFile{length: frames})
		time.Sleep(2 * time.Second)
		v.nodes[0].stop(pipeline.ErrWorkerLost)
		v.nodes[1].wire.Hold(true)
		time.Sleep(3 * time.Second)
		v.nodes[0].start()
		v.nodes[1].wire.Hold(false)
		require.ErrorIs(t, first.Wait(), context.DeadlineExceeded)
		require.InDelta(t, 100, len(job.kept), 20)

		require.NoError(t, job.start(t.Context(), v, &fakeFile{length: frames}).Wait())
		require.Zero(t, job.doubled)
		require.Equal(t, local, job.reduce())
	})
}

func TestUnequalNodesShareAJobAndItsFinishIsForecast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, 0, "slow", "middling", "fast")
		for i, n := range v.nodes {
			n.machine.setPace(40 * time.Millisecond >> i)
		}
		start := time.Now()
		mapping := (&fakeJob{}).start(t.Context(), v, &fakeFile{length: 7000})
		time.Sleep(4 * time.Second)
		forecast := time.Since(start) + mapping.Progress().Takes
		require.NoError(t, mapping.Wait())
		require.InEpsilon(t, 40*time.Second, time.Since(start), 0.02, "175 frames a second in all")
		require.InEpsilon(t, time.Since(start), forecast, 0.05)
	})
}

func TestTheLastGOPsAreNotLeftToASlowNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, start := newVenue(t, 10*time.Millisecond, "fast", "slow"), time.Now()
		v.nodes[1].machine.setPace(900 * time.Millisecond)
		require.NoError(t, (&fakeJob{}).start(t.Context(), v, &fakeFile{length: 100}).Wait())
		require.Less(t, time.Since(start), 2*time.Second)
	})
}

func TestCamerasKeepTheirDeadlinesAndTheTighterJobGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, start := newVenue(t, interval/2, "a"), time.Now()
		var running sync.WaitGroup
		took := make([]time.Duration, 2)
		for i, within := range []time.Duration{time.Hour, 30 * time.Second} {
			mapping := (&fakeJob{deadline: start.Add(within)}).start(t.Context(), v, &fakeFile{length: 500})
			running.Go(func() {
				if mapping.Wait() == nil {
					took[i] = time.Since(start)
				}
			})
		}
		camera := v.addCamera()
		camera.play(upTo(1500), nil)
		running.Wait()

		requireFrames(t, camera.results, 1500)
		require.Less(t, camera.worstLatency(), gopLength*interval)
		require.InEpsilon(t, 20*time.Second, took[1], 0.1, "it has the half of the node that the camera leaves")
		require.InEpsilon(t, 40*time.Second, took[0], 0.1)
	})
}

func TestALongGOPThatLosesItsNodeAsksToBeReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, large := newVenue(t, 10*time.Millisecond, "a"), make([]byte, 128<<10)
		mapping := (&fakeJob{}).start(t.Context(), v, &fakeFile{length: 2000, edit: func(n int, unit *codec.AccessUnit) {
			unit.Key, unit.Data = n == 0, large
		}})
		time.Sleep(time.Second)
		v.nodes[0].stop(pipeline.ErrWorkerLost)
		require.ErrorIs(t, mapping.Wait(), ErrTooLongToReplay)
	})
}

func TestATrialChecksAnswersAndMeasuresSpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, 20*time.Millisecond, "a")
		try := func(nature byte, faces ...[4]float32) (float64, error) {
			sample := Sample{Faces: map[int][][4]float32{0: faces}}
			for n := range gopLength {
				sample.Units = append(sample.Units, unitAt(n, nature))
			}
			return sample.Try(t.Context(), v.home, "a", 1)
		}
		speed, err := try(sound, faceAt(interval))
		require.NoError(t, err)
		require.InDelta(t, 50, speed, 0.1)

		_, wrongPlace := try(sound, [4]float32{300, 10, 50, 50})
		_, tooMany := try(sound)
		_, silent := try(damaged)
		_, broken := try(undecodable)
		require.EqualError(t, errors.Join(wrongPlace, tooMany, silent, broken), `it found no face at [300 10 50 50]
it found 1 faces where there are 0
it gave results for 0 frames of 10
gave up on GOP 0 at attempt 3: Decoder failed: no such decoder`)
	})
}
