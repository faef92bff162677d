package video

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// Findings come from any node. Those that pass for sense must not upset what comes after.
func FuzzFindings(f *testing.F) {
	face := facedetect.Face{Track: 1, Box: facedetect.Box{10, 20, 30, 40}, Score: 0.9, Attributes: &facedetect.Attributes{Gaze: &[2]float32{1, 2}}}
	seed, err := (&findingsTuple{Result: facedetect.Result{Width: 640, Height: 360, Faces: []facedetect.Face{face, face}}}).MarshalBinary()
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var findings findingsTuple
		if findings.UnmarshalBinary(data) != nil || checkSense(findings.Result) != nil {
			return
		}
		c := newCollector(false, nil, nil)
		for attempt := range 3 {
			findings.Attempt = attempt / 2
			result := c.publish(outcome{findingsTuple: findings, worker: "phone"})
			require.Len(t, result.Faces, len(findings.Result.Faces))
			require.True(t, json.Valid(result.Line()))
		}
	})
}
