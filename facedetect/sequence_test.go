package facedetect

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

func TestAFaceIsFollowedThroughEveryFrame(t *testing.T) {
	for name, settings := range everySetting {
		t.Run(name, func(t *testing.T) {
			film := newFilm(15, walking)
			results, waits := newFake().search(t, settings, film)
			film.requireFaces(t, results)
			for _, result := range results {
				require.Equal(t, 1, result.Faces[0].Track)
				require.Equal(t, [2]int{roomWidth, roomHeight}, [2]int{result.Width, result.Height})
			}
			require.LessOrEqual(t, time.Duration(slices.Max(waits))*frameTime, settings.Lookahead)
		})
	}
}

func TestScansFollowTheSceneAndTheSettings(t *testing.T) {
	flickering := func(by int) func(int) shot {
		return func(frame int) shot { return shot{wall: uint8(frame % 2 * by)} }
	}
	calm, ordinary, busy := flickering(0), flickering(5), flickering(12)
	for _, c := range []struct {
		name, settings string
		script         func(int) shot
		scans          int
	}{
		{"calm", "default", calm, 1},
		{"ordinary", "default", ordinary, 2},
		{"busy", "default", busy, 3},
		{"busy", "sparse", busy, 1},
		{"ordinary", "no lookahead", ordinary, 5},
		{"calm", "static", calm, 15},
	} {
		detector := newFake()
		detector.search(t, everySetting[c.settings], newFilm(15, c.script))
		require.Equal(t, c.scans, detector.scans, "a second of a %s scene, %s", c.name, c.settings)
		require.Len(t, detector.loaded, 1, "an empty room needs no close-ups")
	}
}

func TestAFaceThatTurnsIsReportedWhileItShows(t *testing.T) {
	for _, turn := range []int{9, 10, 11, 12, 13} {
		film := newFilm(38, func(frame int) shot {
			if frame < turn || frame > turn+14 {
				return shot{turned: []Box{walker(frame)}, wall: uint8(frame % 2 * 5)}
			}
			return shot{faces: []Box{walker(frame)}, wall: uint8(frame % 2 * 5)}
		})
		results, _ := newFake().search(t, DefaultSettings(), film)
		first, last := span(results)
		// Scans are eight frames apart, and the checks between them up to three.
		require.InDelta(t, turn-1, first, 1)
		require.InDelta(t, turn+14+1, last, 1)
	}
}

func TestCarefulMissesNoFrameOfAFace(t *testing.T) {
	for _, lookahead := range []time.Duration{0, 100 * time.Millisecond, 500 * time.Millisecond} {
		for arrival := range 4 {
			film := newFilm(9, func(frame int) shot {
				if frame < 2+arrival {
					return shot{}
				}
				return walking(frame)
			})
			results, _ := newFake().search(t, Settings{Mode: Video, Lookahead: lookahead, Careful: true, Sparse: true}, film)
			first, last := span(results)
			require.LessOrEqual(t, first, 2+arrival, "lookahead %v", lookahead)
			require.Equal(t, 8, last)
		}
	}
}

func TestCarefulKeepsFacesThatAreDoubtfulOrSmall(t *testing.T) {
	count := func(settings Settings, score, side float32) int {
		detector := newFake()
		detector.score = score
		results, _ := detector.search(t, settings, newFilm(1, func(int) shot { return shot{faces: []Box{{100, 60, side, side}}} }))
		return len(results[0].Faces)
	}
	usual, careful := DefaultSettings(), everySetting["careful"]
	require.Equal(t, []int{1, 0, 1}, []int{count(usual, 0.55, 30), count(usual, 0.44, 30), count(careful, 0.44, 30)})
	require.Equal(t, []int{1, 0, 1}, []int{count(usual, 0.95, 8), count(usual, 0.95, 4), count(careful, 0.95, 4)})

	usual.MinFace, careful.MinFace = 0.2, 0.2
	require.Equal(t, []int{0, 1}, []int{count(usual, 0.95, 20), count(careful, 0.95, 20)}, "min_face must not uncover anyone")
}

func TestNoFaceIsCarriedAcrossACut(t *testing.T) {
	for cut := 1; cut < 15; cut += 3 {
		film := newFilm(15, func(frame int) shot {
			if frame < cut {
				return walking(frame)
			}
			return shot{wall: 60, faces: []Box{{200, 20, 40, 40}}, turned: []Box{walker(frame)}}
		})
		results, _ := newFake().search(t, DefaultSettings(), film)
		film.requireFaces(t, results)
		require.Equal(t, 2, results[cut].Faces[0].Track)
	}
}

func TestFacesThatPassKeepTheirNumbers(t *testing.T) {
	film := newFilm(30, func(frame int) shot {
		return shot{faces: []Box{{float32(40 + 6*frame), 30, 30, 30}, {float32(220 - 6*frame), 74, 30, 30}}}
	})
	results, _ := newFake().search(t, DefaultSettings(), film)
	film.requireFaces(t, results)
	for _, result := range results {
		require.Equal(t, []int{1, 2}, []int{result.Faces[0].Track, result.Faces[1].Track})
		require.Less(t, result.Faces[0].Box[1], result.Faces[1].Box[1])
	}
}

func TestBoxesStayInThePictureAsAFaceLeaves(t *testing.T) {
	film := newFilm(20, func(frame int) shot { return shot{faces: []Box{{float32(260 + 4*frame), 70, 30, 30}}} })
	results, _ := newFake().search(t, DefaultSettings(), film)
	_, last := span(results)
	require.InDelta(t, 11, last, 3)
	for _, result := range results[:last+1] {
		require.True(t, result.Faces[0].Box.isInside(Box{0, 0, roomWidth, roomHeight}))
	}
}

func TestAResultOwesNothingToOtherGOPs(t *testing.T) {
	alone := newFake()
	alone.score = 0.6
	want, _ := alone.search(t, DefaultSettings(), newFilm(15, walking))

	shared := newFake()
	shared.score = 0.6
	sequence, other := shared.Begin(DefaultSettings()), shared.Begin(everySetting["static"])
	defer sequence.Close()
	defer other.Close()
	var got []Result
	for _, frame := range newFilm(15, walking).frames {
		_, err := other.Add(shot{faces: []Box{{10, 10, 20, 20}, {90, 10, 20, 20}, {170, 10, 20, 20}, {250, 10, 20, 20}}}.draw())
		require.NoError(t, err)
		ready, err := sequence.Add(frame)
		require.NoError(t, err)
		got = append(got, ready...)
	}
	rest, err := sequence.End()
	require.NoError(t, err)
	require.Equal(t, want, append(got, rest...))

	shared.Close()
	require.Len(t, shared.loaded, 2)
	require.ElementsMatch(t, shared.loaded, shared.freed)
}

func TestOddTimestampsHoldFewFramesAndLoseNoFace(t *testing.T) {
	for name, interval := range map[string]time.Duration{"equal": 0, "backwards": -time.Second, "fast": time.Millisecond, "hours apart": time.Hour} {
		t.Run(name, func(t *testing.T) {
			film := newFilm(20, walking)
			for i, frame := range film.frames {
				frame.PTS = time.Duration(i) * interval
			}
			results, waits := newFake().search(t, settingsWith(func(s *Settings) { s.Lookahead = longestLookahead }), film)
			film.requireFaces(t, results)
			require.Less(t, slices.Max(waits), maxHeld)
		})
	}
}

func TestAChangeOfSizeIsFollowed(t *testing.T) {
	film := newFilm(8, walking)
	for _, frame := range film.frames[5:] {
		frame.Y.Width, frame.U.Width, frame.V.Width = 240, 120, 120
	}
	results, _ := newFake().search(t, DefaultSettings(), film)
	film.requireFaces(t, results)
	require.Equal(t, []int{roomWidth, 240}, []int{results[4].Width, results[5].Width})
}

func TestAFailureAtAnyRunIsReportedAndFreesEveryFrame(t *testing.T) {
	sound := newFake()
	sound.score = 0.6 // So that there are close-ups of every kind.
	sound.search(t, DefaultSettings(), newFilm(10, walking))
	require.Greater(t, sound.looks, sound.scans)

	for runs := range sound.scans + sound.looks {
		detector, film := newFake(), newFilm(10, walking)
		detector.score, detector.failure, detector.failAfter = sound.score, errors.New("out of memory"), runs
		sequence := detector.Begin(DefaultSettings())
		var err error
		for _, frame := range film.frames {
			if err == nil {
				_, err = sequence.Add(frame)
			}
			frame.Release()
		}
		if err == nil {
			_, err = sequence.End()
		}
		require.ErrorIs(t, err, detector.failure, "after %d runs", runs)
		sequence.Close()
		sequence.Close()
		require.Zero(t, film.owed)
	}
}

func TestBadModelsAndFramesGetClearErrors(t *testing.T) {
	_, err := New(Model{Name: YuNet}, nil)
	require.ErrorContains(t, err, "build it with make")
	_, err = New(Model{"Haar", []byte("x")}, nil)
	require.ErrorContains(t, err, "use YuNet or BlazeFace")

	for name, want := range map[string]string{YuNet: "load YuNet: the model has no", BlazeFace: "load BlazeFace: no runtime"} {
		detector, err := New(Model{name, []byte("not a model")}, func(Graph) (Network, error) { return nil, errors.New("no runtime") })
		require.NoError(t, err)
		_, err = detector.Begin(everySetting["static"]).Add(shot{}.draw())
		require.ErrorContains(t, err, want)
	}

	_, err = newFake().Begin(DefaultSettings()).Add(&codec.Frame{})
	require.ErrorContains(t, err, "empty plane")
}

func BenchmarkFollowAFace(b *testing.B) {
	first, second := upright(walking(0).draw()), upright(walking(1).draw())
	var start follower
	start.place(&first, walker(0))
	for b.Loop() {
		f := start
		f.step(&second)
	}
}
