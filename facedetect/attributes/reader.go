// Package attributes reads the pose, smile, eyes and gaze of the faces that a detector finds.
package attributes

import (
	_ "embed" // For the coefficients.
	"encoding/json"
	"sync"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

// fitted is written by app/fit-attributes.
//
//go:embed coefficients.json
var fitted []byte

var coefficients = sync.OnceValue(func() *gauge.Coefficients {
	var c gauge.Coefficients
	if err := json.Unmarshal(fitted, &c); err != nil {
		panic(err) // The file is part of the program.
	}
	return &c
})

// Reader runs the face mesh for any number of Sequences. One goroutine at a time may use a Reader
// and its Sequences.
type Reader struct{ mesh gauge.Mesh }

// NewReader takes the mesh's file, which it loads only once there is a face to read.
func NewReader(mesh []byte, load facedetect.Loader) *Reader {
	return &Reader{gauge.Mesh{Model: mesh, Load: load}}
}

// Close frees the mesh.
func (r *Reader) Close() { r.mesh.Close() }
