package video

import (
	"errors"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

func analyzeFake(t *testing.T, file *fakeFile, executors int, onResult func(Result) error) (results []Result, err error) {
	synctest.Test(t, func(t *testing.T) {
		m := &machine{}
		m.setPace(5 * time.Millisecond)
		err = Analyze(t.Context(), file, facedetect.DefaultSettings(), m.engine(), executors, func(result Result) error {
			results = append(results, result)
			if onResult != nil {
				return onResult(result)
			}
			return nil
		})
		require.Zero(t, m.open.Load())
	})
	return results, err
}

// requireFrames requires frames 0 to count-1 in order, each with its own face under one track number.
func requireFrames(t *testing.T, results []Result, count int) {
	t.Helper()
	require.Len(t, results, count)
	for n, result := range results {
		require.EqualValues(t, n, result.Frame)
		require.False(t, result.Skipped, "frame %d", n)
		require.InDelta(t, (time.Duration(n) * interval).Seconds(), result.Time, 1e-6)
		require.Equal(t, []facedetect.Face{{Track: 1, Box: faceAt(time.Duration(n+1) * interval), Score: 0.9}}, result.Faces)
	}
}

func TestAFileComesOutInOrderOnAnyNumberOfExecutors(t *testing.T) {
	for _, executors := range []int{1, 2, 7} {
		results, err := analyzeFake(t, &fakeFile{length: 203}, executors, nil)
		require.NoError(t, err)
		requireFrames(t, results, 203)
	}
}

func TestAFileIsNotReadFarAheadOfItsResults(t *testing.T) {
	file, ahead := &fakeFile{length: 1000}, 0
	results, err := analyzeFake(t, file, 2, func(result Result) error {
		time.Sleep(time.Second)
		ahead = max(ahead, int(file.read.Load())-int(result.Frame))
		return nil
	})
	require.NoError(t, err)
	requireFrames(t, results, 1000)
	require.LessOrEqual(t, ahead, 2*8*gopLength, "eight GOPs in hand, and as many whose results wait their turn")
}

func TestAGOPPastTheReplayCapIsStillAnalysed(t *testing.T) {
	large := make([]byte, replayCap/8)
	results, err := analyzeFake(t, &fakeFile{length: 100, edit: func(n int, unit *codec.AccessUnit) {
		unit.Key, unit.Data = n == 0, large
	}}, 2, nil)
	require.NoError(t, err)
	requireFrames(t, results, 100)
}

func TestAFileThatBreaksOffGivesWhatItHasAndTheReason(t *testing.T) {
	truncated := errors.New("truncated")
	results, err := analyzeFake(t, &fakeFile{length: 25, end: truncated}, 2, nil)
	require.ErrorIs(t, err, truncated)
	requireFrames(t, results, 25)
}

func TestAnalysisStopsAtAGOPThatCannotBeDecodedOrAResultThatCannotBeWritten(t *testing.T) {
	_, err := analyzeFake(t, &fakeFile{length: 50, edit: func(n int, unit *codec.AccessUnit) {
		if n == 20 {
			unit.Data[0] = undecodable
		}
	}}, 2, nil)
	require.EqualError(t, err, "gave up on GOP 2 at attempt 3: Decoder failed: no such decoder")

	full := errors.New("disk full")
	results, err := analyzeFake(t, &fakeFile{length: 500}, 2, func(Result) error { return full })
	require.ErrorIs(t, err, full)
	require.Len(t, results, 1)
}

func TestFindingsThatMakeNoSenseAreRefused(t *testing.T) {
	with := func(face facedetect.Face) facedetect.Result {
		return facedetect.Result{Width: 640, Height: 360, Faces: []facedetect.Face{face}}
	}
	require.NoError(t, checkSense(with(facedetect.Face{Box: facedetect.Box{-20, 300, 90, 90}, Score: 1})))
	for _, result := range []facedetect.Result{
		{},
		{Width: 640, Height: 360, Faces: make([]facedetect.Face, maxFaces+1)},
		with(facedetect.Face{Score: 2}),
		with(facedetect.Face{Box: facedetect.Box{0, 0, -1, 5}}),
		with(facedetect.Face{Box: facedetect.Box{float32(math.NaN()), 0, 5, 5}}),
	} {
		require.Error(t, checkSense(result))
	}
}

func TestNoExecutorIdlesWhenEveryOtherGOPIsHeavy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const heavy, light = 900 * time.Millisecond, 100 * time.Millisecond
		var work atomic.Int64
		engine := (&machine{}).engine()
		newDecoder := engine.NewDecoder
		engine.NewDecoder = func(format codec.Format) (codec.Decoder, error) {
			decoder, err := newDecoder(format)
			return slowAtKeys{decoder, func(pts time.Duration) {
				takes := []time.Duration{heavy, light}[pts/interval/gopLength%2]
				work.Add(int64(takes))
				time.Sleep(takes)
			}}, err
		}
		began := time.Now()
		require.NoError(t, Analyze(t.Context(), &fakeFile{length: 100 * gopLength}, facedetect.DefaultSettings(), engine, 2, func(Result) error { return nil }))
		require.Equal(t, 50*(heavy+light), time.Duration(work.Load()))
		require.Greater(t, float64(work.Load())/float64(time.Since(began)), 1.85)
	})
}

type slowAtKeys struct {
	codec.Decoder
	wait func(pts time.Duration)
}

func (d slowAtKeys) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	if unit.Key {
		d.wait(unit.PTS)
	}
	return d.Decoder.Decode(unit, receive)
}
