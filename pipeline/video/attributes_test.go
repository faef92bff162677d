package video

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

func withFace(track int, attributes *facedetect.Attributes) facedetect.Result {
	return facedetect.Result{Width: 640, Height: 360, Faces: []facedetect.Face{{Track: track, Box: faceAt(0), Score: 1, Attributes: attributes}}}
}

func TestABlinkThatStraddlesTwoGOPsCountsOnce(t *testing.T) {
	var gops [][]facedetect.Result
	var pts time.Duration
	for number, eyes := range [][]float32{{1, 1, 0}, {0, 1, 1}} {
		var gop []facedetect.Result
		for _, open := range eyes {
			// Each GOP has its own number for the face.
			result := withFace(number+1, &facedetect.Attributes{EyesOpen: open, Clarity: 1})
			result.PTS, pts = pts, pts+interval
			gop = append(gop, result)
		}
		gops = append(gops, gop)
	}
	var blinks []bool
	Reduce(slices.Values(gops), func(result Result) { blinks = append(blinks, result.Faces[0].Blink) })
	require.Equal(t, []bool{false, false, false, false, true, false}, blinks)
}

func TestAttributesCrossALinkAndAreWrittenOnlyIfMeasured(t *testing.T) {
	for want, attributes := range map[string]*facedetect.Attributes{
		`"score":1}]`: nil,
		`"score":1,"yaw":0,"pitch":0,"roll":0,"smile":0,"eyes_open":0,"blink":false,"clarity":0}]`: {},
		`"yaw":-12,"pitch":3.5,"roll":1,"smile":0.8,"eyes_open":0.9,"blink":false,"gaze":[-15,2],"clarity":1}]`: {
			Yaw: -12, Pitch: 3.5, Roll: 1, Smile: 0.8, EyesOpen: 0.9, Gaze: &[2]float32{-15, 2}, Clarity: 1,
		},
	} {
		data, err := (&findingsTuple{Result: withFace(1, attributes)}).MarshalBinary()
		require.NoError(t, err)
		var received findingsTuple
		require.NoError(t, received.UnmarshalBinary(data))
		require.NoError(t, checkSense(received.Result))
		require.Contains(t, string(Result{Faces: received.Result.Faces}.Line()), want)
	}
}

func TestAttributesThatMakeNoSenseAreRefused(t *testing.T) {
	nan := float32(math.NaN())
	for _, attributes := range []facedetect.Attributes{
		{Yaw: nan}, {Pitch: 200}, {Roll: float32(math.Inf(-1))}, {Smile: -0.1}, {EyesOpen: 1.1}, {Clarity: nan},
		{Gaze: &[2]float32{nan, 0}}, {Gaze: &[2]float32{0, nan}},
	} {
		require.ErrorContains(t, checkSense(withFace(1, &attributes)), "makes no sense")
	}
}

func TestWithoutAttributesTheDetectorWorksAlone(t *testing.T) {
	finder, err := NewFinder(Models{Detector: facedetect.Model{Name: facedetect.YuNet, Data: []byte{0}}}, nil)
	require.NoError(t, err)
	defer finder.Close()
	settings := facedetect.DefaultSettings()
	settings.Attributes = false
	require.IsType(t, &facedetect.Sequence{}, finder.Begin(settings))
}
