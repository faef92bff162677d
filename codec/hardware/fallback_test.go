package hardware

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mobilestorm/mobilestorm/codec"
)

func reorderedGOP() []codec.AccessUnit { return gop(small, 0, 3, 1, 2, 6, 4, 5, 9, 7, 8) }

func TestASoundDeviceDecodesEverythingInOneSession(t *testing.T) {
	r := newRig(t, fault{})
	for range 3 {
		require.Equal(t, 10, r.decode(reorderedGOP()))
	}
	require.EqualValues(t, 1, r.opens.Load())
	require.Equal(t, []string{"software", "fake"}, r.reported)
	require.Zero(t, r.frames.Load())

	r = newRig(t, fault{singleUse: true})
	require.Equal(t, 20, r.decode(reorderedGOP())+r.decode(reorderedGOP()))
	require.EqualValues(t, 2, r.opens.Load())
	require.Zero(t, r.sessions.Load())
}

func TestNoFrameIsLostHoweverTheDeviceFails(t *testing.T) {
	onFrame := func(position int, spoil func(*codec.Frame) bool) func(*codec.Frame) bool {
		return func(frame *codec.Frame) bool { return frame.PTS != time.Duration(position)*frameTime || spoil(frame) }
	}
	drop := func(*codec.Frame) bool { return false }
	for name, c := range map[string]struct {
		fault      fault
		fromDevice int
	}{
		"refuses to open":     {fault{open: func(Stream) error { return errBroken }}, 0},
		"fails at once":       {fault{decode: failingAt(0)}, 0},
		"fails in mid-GOP":    {fault{decode: failingAt(6)}, 4},
		"fails at the end":    {fault{decode: failingAt(-1)}, 8},
		"wrong pixels":        {fault{frame: spoilPixels}, 0},
		"drops a frame":       {fault{frame: onFrame(5, drop)}, 5},
		"drops the last":      {fault{frame: onFrame(9, drop)}, 8},
		"gives nothing":       {fault{frame: drop}, 0},
		"does not reorder":    {fault{unordered: true}, 1},
		"invents a time":      {fault{frame: onFrame(2, func(f *codec.Frame) bool { f.PTS++; return true })}, 2},
		"changes size midway": {fault{frame: onFrame(3, func(f *codec.Frame) bool { f.Y.Width--; return true })}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.fault)
			require.Equal(t, c.fromDevice, r.decode(reorderedGOP()))
			require.Equal(t, []string{"software", "fake", "software"}, r.reported)
			require.Zero(t, r.frames.Load())
			require.Zero(t, r.sessions.Load())
		})
	}
}

func TestAnyGOPSurvivesAFailureAnywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		positions := []int{0}
		for _, run := range rapid.SliceOfN(rapid.IntRange(1, 3), 0, 8).Draw(t, "runs") {
			first := len(positions)
			positions = append(positions, rapid.Permutation([]int{first, first + 1, first + 2}[:run]).Draw(t, "order")...)
		}
		units := gop(small, positions...)
		preRoll := time.Duration(rapid.IntRange(0, 3).Draw(t, "pre-roll")) * frameTime
		for i := range units {
			units[i].Discard = units[i].PTS < preRoll
		}
		r := newRig(t, fault{
			decode: failingAt(rapid.IntRange(-1, 30).Draw(t, "failure")), unordered: rapid.Bool().Draw(t, "unordered"),
		})
		r.decode(units)
		require.Zero(t, r.frames.Load())
	})
}

func TestADeviceThatHangsIsWaitedForOnce(t *testing.T) {
	hangAt := func(t *testing.T, at int) func(int) error {
		return func(sent int) error {
			if sent == at {
				return stuck(t)
			}
			return nil
		}
	}
	for name, hang := range map[string]func(*testing.T) fault{
		"opening":  func(t *testing.T) fault { return fault{open: func(Stream) error { return stuck(t) }} },
		"decoding": func(t *testing.T) fault { return fault{decode: hangAt(t, 5)} },
		"flushing": func(t *testing.T) fault { return fault{decode: hangAt(t, -1)} },
		"closing":  func(t *testing.T) fault { return fault{decode: failingAt(5), close: func() { _ = stuck(t) }} },
	} {
		t.Run(name, func(t *testing.T) {
			var r *rig
			synctest.Test(t, func(t *testing.T) {
				r = newRig(t, hang(t))
				start := time.Now()
				finishOther := r.begin(plainGOP(large, 10))
				r.decode(reorderedGOP())
				finishOther()
				require.Zero(t, r.decode(reorderedGOP()))
				require.Equal(t, patience, time.Since(start))
				require.Equal(t, []string{"software", "fake", "software"}, r.reported)
			})
			require.Zero(t, r.frames.Load(), "the frames of the call that returned late")
		})
	}
}

func TestOneKindOfVideoIsLeftToSoftwareForAWhile(t *testing.T) {
	for name, bad := range map[string]codec.Format{"codec": hevc, "size": large} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				refusals, mended := 0, false
				r := newRig(t, fault{open: func(s Stream) error {
					if s.Codec == bad.Codec && s.Width == bad.Width && !mended {
						refusals++
						return errBroken
					}
					return nil
				}})
				for range 10 {
					require.Equal(t, 5, r.decode(plainGOP(small, 5)))
					require.Zero(t, r.decode(plainGOP(bad, 5)))
				}
				require.Equal(t, maxStrikes, refusals)
				require.Equal(t, []string{"software", "fake", "fake and software"}, r.reported)

				mended = true
				time.Sleep(restTime)
				for range recentGOPs {
					require.Equal(t, 5, r.decode(plainGOP(bad, 5)))
				}
				require.Equal(t, "fake", r.reported[len(r.reported)-1])
			})
		})
	}
}

func TestWrongPixelsAtOneSizeOnlyAreCaught(t *testing.T) {
	r := newRig(t, fault{frame: func(frame *codec.Frame) bool { return frame.Y.Width != large.Width || spoilPixels(frame) }})
	require.Equal(t, 5, r.decode(plainGOP(small, 5)))
	require.Zero(t, r.decode(plainGOP(large, 5)))
	require.Zero(t, r.decode(gop(large, 2, 0, 1, 3)), "pictures that lead the keyframe")
}

func TestRunningOutOfSessions(t *testing.T) {
	var r *rig
	r = newRig(t, fault{open: func(Stream) error {
		if r.sessions.Load() == 2 {
			return errBroken
		}
		return nil
	}})
	for range 2 * maxStrikes {
		first, second, third := r.begin(plainGOP(small, 5)), r.begin(plainGOP(small, 5)), r.begin(plainGOP(small, 5))
		require.Equal(t, []int{5, 5, 0}, []int{first(), second(), third()})
	}
	// Idle sessions make way for another kind of video.
	require.Zero(t, r.decode(plainGOP(large, 5)))
	require.Equal(t, 5, r.decode(plainGOP(large, 5)))
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	r := newRig(t, fault{})
	require.Equal(t, maxKept-2, r.decode(plainGOP(small, 2*maxKept)))
	for width := range 2 * maxRecords {
		r.decode(plainGOP(codec.Format{Codec: codec.H264, Width: 1 + width, Height: 1}, 1))
	}
	require.EqualValues(t, maxIdle, r.sessions.Load())
	require.LessOrEqual(t, len(r.records), maxRecords)

	r = newRig(t, fault{hoards: true})
	require.Equal(t, maxOwed, r.decode(plainGOP(small, maxOwed)))
	require.Zero(t, r.decode(plainGOP(small, maxOwed+1)))
}

func TestOtherCodecsNeverReachTheDevice(t *testing.T) {
	r := newRig(t, fault{})
	require.Zero(t, r.decode(plainGOP(codec.Format{Codec: "mjpeg", Width: 2, Height: 2}, 5)))
	require.Zero(t, r.opens.Load())
}

func TestAReceiversErrorIsNotTheDevicesFault(t *testing.T) {
	r := newRig(t, fault{})
	decoder, err := r.NewDecoder(small)
	require.NoError(t, err)
	err = decodeAll(decoder, reorderedGOP(), func(frame *codec.Frame) error { frame.Release(); return errBroken })
	require.ErrorIs(t, err, errBroken)
	decoder.Close()
	require.Zero(t, r.frames.Load())
	require.Zero(t, r.sessions.Load())
	require.Empty(t, r.records)
}
