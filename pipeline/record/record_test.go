package record

import (
	"context"
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimVariable); dir != "" {
		recordUntilKilled(dir)
	}
	_ = flag.Set("test.parallel", "8") // The tests mostly wait.
	goleak.VerifyTestMain(m)
}

func TestEveryPictureComesBackWithItsResultAndSoundHoweverLateThoseCame(t *testing.T) {
	t.Parallel()
	const count = 1300
	for name, lag := range map[string]int{"late": 45, "early": -8} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "disk")
			track := r.Start("door")
			track.Picture(picture(0, 0), noon)
			for number := -50; number < count+50; number++ {
				if number > 0 && number < count {
					track.Picture(picture(number, 0), at(number))
				}
				if answered := number - lag; answered >= 0 && answered < count {
					track.Result(result(answered))
				}
				if heard := number - 3; heard >= 0 && heard < count-1 {
					track.Sound(silence(time.Duration(heard)*interval + interval/2))
				}
				if number%200 == 11 {
					r.flush(track)
				}
			}
			r.finish(track)

			entries := r.entries(Range{Camera: "door"})
			require.Equal(t, 2*count-1, len(entries))
			for number := range count {
				entry := entries[2*number]
				require.Equal(t, picture(number, 0).Data, entry.Picture.Data)
				require.Equal(t, sinceEpoch(at(number)), entry.Picture.PTS)
				require.NotNil(t, entry.Result, number)
				require.Len(t, entry.Result.Faces, len(result(number).Faces))
			}
			assert.Equal(t, [][2]int{{0, count}}, r.stretches("door"))
			timeline, err := r.Timeline(Range{"door", at(1280), at(1320)}, 4)
			require.NoError(t, err)
			assert.Equal(t, []int{3, 4, NotAnalysed, NotAnalysed}, timeline.Faces)
		})
	}
}

func TestAFileEndsAfterAMinuteAtAGapOrWhenSoundStarts(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	track := r.Start("door")
	feed(track, 5, 700)
	feed(track, 800, 815)
	r.flush(track)
	track.Sound(silence(815 * interval))
	feed(track, 815, 830)
	r.finish(track)

	files, err := r.index.files("true ORDER BY id")
	require.NoError(t, err)
	var starts []time.Time
	for _, f := range files {
		starts = append(starts, epoch.Add(f.Start))
	}
	assert.Equal(t, []time.Time{at(10), at(610), at(800), at(810)}, starts)
	assert.True(t, files[3].Sound)
	want := slices.Concat(numbers(10, 700), numbers(800, 830))
	assert.Equal(t, want, r.played("door"))
	assert.Equal(t, [][2]int{{10, 700}, {800, 830}}, r.stretches("door"))

	exported := r.export(Range{"door", at(695), at(805)})
	assert.Len(t, decoded(t, exported), 15, "from the key unit before")
	assert.Equal(t, []string{"1.600000"}, run(t, "ffprobe", "-show_entries", "format=duration", "-of", "csv=p=0", exported), "without the gap")
}

func TestReplayStartsAtOnceKeepsPaceAndSkipsGaps(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	r.record("door", 0, 20)
	r.record("door", 36000, 36002)
	viewing, err := r.Replay(Replay{Range: Range{Camera: "door", From: at(16)}})
	require.NoError(t, err)
	var shown []int
	began := time.Now()
	require.NoError(t, viewing(t.Context(), func(cue play.Cue) {
		number := numberOf(&cue.Unit)
		assert.Equal(t, at(number), cue.At)
		assert.Contains(t, string(cue.Overlay), `"width":64`)
		shown = append(shown, number)
	}))
	assert.Equal(t, append(numbers(10, 20), 36000, 36001), shown)
	assert.GreaterOrEqual(t, time.Since(began), 3*interval)

	ctx, leave := context.WithCancel(t.Context())
	require.ErrorIs(t, viewing(ctx, func(play.Cue) { leave() }), context.Canceled)
	_, err = r.Replay(Replay{Range: Range{Camera: "door", From: at(36002)}})
	require.ErrorIs(t, err, ErrEmpty)
}

func TestACodecThatMP4CannotHoldIsReported(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	r.Start("door").Picture(codec.AccessUnit{Key: true, Data: []byte{1}, Format: &codec.Format{Codec: "mjpeg"}}, noon)
	r.awaitProblem(Unfit)
}

func TestTheClockFollowsACameraThatDriftsAndAMachineThatSlept(t *testing.T) {
	var c clock
	wrong := func(dts time.Duration, arrived time.Time) time.Duration {
		return (sinceEpoch(arrived) - dts - c.offset(dts)).Abs()
	}
	require.True(t, c.note(0, noon))
	for dts := time.Second; dts < 24*time.Hour; dts += time.Second {
		before, arrived := []time.Duration{c.offset(dts - lateness/2), c.offset(dts + lateness/2)}, noon.Add(dts-dts/20_000)
		if c.note(dts, arrived) || wrong(dts, arrived) > 20*time.Millisecond ||
			before[0] != c.offset(dts-lateness/2) || before[1] != c.offset(dts+lateness/2) {
			require.Fail(t, "the clock jumped, fell behind, or moved a moment that a result may have", "at %v", dts)
		}
	}
	require.True(t, c.note(24*time.Hour, noon.Add(25*time.Hour)))
	require.Zero(t, wrong(24*time.Hour, noon.Add(25*time.Hour)))
}
