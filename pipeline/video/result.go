package video

import (
	"encoding/json"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// Result is the outcome for one frame. Results come once each, in display order.
type Result struct {
	Frame uint64 `json:"frame"`
	// Time is in seconds from the first frame.
	Time   float64 `json:"time"`
	Width  int     `json:"width"`
	Height int     `json:"height"`
	// Faces carry track numbers that hold across GOPs.
	Faces []facedetect.Face `json:"faces"`

	// The rest is set for live video only.

	// Node names the worker that analysed the frame.
	Node string `json:"node,omitempty"`
	// LatencyMS runs from the frame's arrival to this result.
	LatencyMS float64 `json:"latency_ms,omitempty"`
	// Skipped marks a frame that was shed, given up or too damaged to decode.
	Skipped bool `json:"skipped,omitempty"`
	// PTS is that of the frame's access unit.
	PTS time.Duration `json:"-"`
	// Probe is as in [facedetect.Result].
	Probe *facedetect.Probe `json:"-"`
}

// Line returns the result as a line of JSON.
func (r Result) Line() []byte {
	if r.Faces == nil {
		r.Faces = []facedetect.Face{}
	}
	line, err := json.Marshal(r)
	if err != nil {
		panic(err) // The Collector lets only finite numbers through.
	}
	return append(line, '\n')
}

// GOPReport says what became of one GOP.
type GOPReport struct {
	Number uint64
	Frames int
	// Worker analysed its last frame, and is empty if that was skipped.
	Worker   string
	Attempts int
}
