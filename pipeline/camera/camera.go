// Package camera lets a user's topology take a camera's face results, or its decoded frames.
package camera

import (
	"encoding/json"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// The kinds of component that the appliance and its nodes have built in.
const (
	ResultsKind = "camera.results"
	VideoKind   = "camera.video"
	DecoderKind = "Decoder"
)

// Config is that of both spouts.
type Config struct {
	// Camera must be in the topology's cluster.
	Camera string `json:"camera"`
}

// Results adds a spout that emits a [Result] for each of a camera's frames, with the camera's name as its key.
func Results(b *pipeline.Builder, name, camera string) {
	b.Spout(name).Kind(ResultsKind).Config(Config{camera})
}

// Frames adds a component that emits each of a camera's frames as a [Frame], except while the camera is in privacy mode.
// Frames are too large to send, so a bolt subscribes with [pipeline.Declarer.Together].
// Each of its tasks then gets whole GOPs, in order.
func Frames(b *pipeline.Builder, name, camera string) pipeline.Declarer {
	video := name + " video"
	b.Spout(video).Kind(VideoKind).Config(Config{camera})
	return b.Bolt(name).Kind(DecoderKind).Deadline(video)
}

// Result is what was found in one frame. Its bytes are the line that the API gives.
type Result struct {
	Frame uint64 `json:"frame"`
	// Time is in seconds from the camera's first frame.
	Time   float64           `json:"time"`
	Width  int               `json:"width"`
	Height int               `json:"height"`
	Faces  []facedetect.Face `json:"faces"`
	// Skipped marks a frame that was not analysed, which is not one without faces.
	Skipped bool `json:"skipped,omitempty"`
}

// MarshalBinary writes JSON.
func (r *Result) MarshalBinary() ([]byte, error) { return json.Marshal(r) }

// UnmarshalBinary reads JSON.
func (r *Result) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, r) }
