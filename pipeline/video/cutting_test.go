package video

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

func TestAnyStreamIsCutAtItsKeysAndBreaksAndLosesOnlyWhatNoKeyLeads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var cutter distributor
		var want [][]time.Duration
		led := false
		for n, event := range rapid.SliceOf(rapid.SampledFrom([]string{"key", "delta", "delta", "delta", "break"})).Draw(t, "events") {
			if event == "break" {
				cutter.cut()
				led = false
				continue
			}
			if event == "key" {
				want, led = append(want, nil), true
			}
			if led {
				want[len(want)-1] = append(want[len(want)-1], time.Duration(n))
			}
			require.Equal(t, led, cutter.add(codec.AccessUnit{Key: event == "key", PTS: time.Duration(n)}, time.Time{}) != nil)
		}
		require.Len(t, cutter.gops, len(want))
		for i, g := range cutter.gops {
			var times []time.Duration
			for _, unit := range g.units {
				times = append(times, unit.PTS)
			}
			require.Equal(t, want[i], times)
			require.EqualValues(t, i, g.number)
			require.Equal(t, i < len(want)-1 || !led, g.closed)
		}
	})
}

// Each attempt gives some of its GOP's frames, in order. Attempts interleave in any way, and may outlive their GOP.
func TestTheCollectorGivesEachFrameOnceInOrderWhateverTheAttemptsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var results []Result
		c := newCollector(true, func(result Result) { results = append(results, result) }, func(GOPReport) {})
		give := func(payload any) {
			require.NoError(t, c.Execute(pipeline.Tuple{Worker: "node", Payload: payload}, nil))
		}

		var scripts [][]any
		gops := rapid.IntRange(1, 4).Draw(t, "gops")
		for gop := range gops {
			for n := gop * gopLength; n < (gop+1)*gopLength; n++ {
				unit := unitAt(n, sound)
				give(arrivalNote{uint64(gop), unit.PTS, unit.DTS, time.Now()})
			}
			for attempt := range rapid.IntRange(0, 3).Draw(t, "attempts") {
				var script []any
				for n := range rapid.IntRange(0, gopLength).Draw(t, "frames") {
					pts := time.Duration(gop*gopLength+n+1) * interval
					script = append(script, &findingsTuple{GOP: uint64(gop), Attempt: attempt + 1, Result: facedetect.Result{
						PTS: pts, Width: 640, Height: 360, Faces: []facedetect.Face{{Track: 1 + attempt, Box: faceAt(pts), Score: 1}},
					}})
				}
				scripts = append(scripts, script)
			}
			scripts = append(scripts, []any{settleNote{gop: uint64(gop)}})
		}

		settled, answered := map[uint64]bool{}, map[time.Duration]bool{}
		for scripts = slices.DeleteFunc(scripts, isEmpty); len(scripts) > 0; scripts = slices.DeleteFunc(scripts, isEmpty) {
			script := &scripts[rapid.IntRange(0, len(scripts)-1).Draw(t, "next")]
			if findings, ok := (*script)[0].(*findingsTuple); !ok {
				settled[(*script)[0].(settleNote).gop] = true
			} else if !settled[findings.GOP] {
				answered[findings.Result.PTS] = true
			}
			give((*script)[0])
			*script = (*script)[1:]
		}

		require.Len(t, results, gops*gopLength)
		for n, result := range results {
			require.Equal(t, []any{uint64(n), time.Duration(n+1) * interval, !answered[result.PTS]}, []any{result.Frame, result.PTS, result.Skipped})
			if !result.Skipped {
				require.Equal(t, []facedetect.Face{{Track: 1, Box: faceAt(result.PTS), Score: 1}}, result.Faces)
			}
		}
		require.Empty(t, c.gops)
	})
}

func isEmpty(script []any) bool { return len(script) == 0 }
