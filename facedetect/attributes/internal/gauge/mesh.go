package gauge

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	meshSide   = 192
	meshPoints = 468
	// meshSpan is the side of the square that the mesh was trained to see, in face lengths.
	meshSpan = 1.5
)

// Mesh runs MediaPipe's face mesh, which it compiles when it first needs it.
type Mesh struct {
	Model []byte
	Load  facedetect.Loader

	network facedetect.Network
}

// Crop is the square of a picture that the mesh is shown.
type Crop struct {
	Centre Point
	// Side is its upper side, from left to right.
	Side Point
}

// CropAround suits a face of which only a detector's box is known.
func CropAround(box facedetect.Box) Crop {
	return Crop{Centre(box), complex(meshSpan*float64(max(box[2], box[3])), 0)}
}

// Centre is the middle of a box.
func Centre(box facedetect.Box) Point {
	return complex(float64(box[0]+box[2]/2), float64(box[1]+box[3]/2))
}

// near reports whether the mesh sees about the same in two crops.
func (c Crop) near(other Crop) bool {
	return cmplx.Abs((other.Centre-c.Centre)/c.Side) < 0.08 && cmplx.Abs(other.Side/c.Side-1) < 0.17
}

// Find gives the head in a crop that a detector says has one, or nil if the mesh collapses. The mesh is
// most exact on a face that is upright and centred, so while runs allow, it is run again on a crop that
// makes the face so.
func (m *Mesh) Find(frame *codec.Frame, crop Crop, runs int) (*Head, error) {
	var best *Head
	for range runs {
		head, err := m.run(frame, crop)
		if err != nil {
			return nil, err
		}
		if head == nil || best != nil && !head.Clear() && head.Clarity <= best.Clarity {
			break
		}
		best = head
		better := head.Crop()
		if crop.near(better) {
			break
		}
		crop = better
	}
	return best, nil
}

func (m *Mesh) run(frame *codec.Frame, crop Crop) (*Head, error) {
	if err := m.load(); err != nil {
		return nil, err
	}
	grid := square(crop.Centre, crop.Side/meshSide, meshSide)
	paint(m.network.Input(), frame, grid)
	tensors, err := m.network.Run()
	if err != nil {
		return nil, fmt.Errorf("run the face mesh: %w", err)
	}
	if slices.ContainsFunc(slices.Concat(tensors...), func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }) {
		return nil, errors.New("the face mesh gave values that are not numbers")
	}
	points := make([]vector, meshPoints)
	for i := range points {
		x, y, z := float64(tensors[0][3*i]), float64(tensors[0][3*i+1]), float64(tensors[0][3*i+2])
		p := grid.at(x, y)
		points[i] = vector{real(p), imag(p), z * cmplx.Abs(grid.Across)}
	}
	// The mesh's own odds of a face swing from certain to hopeless over a small change, so they are softened.
	return newHead(points, Chance(float64(tensors[1][0])/2)), nil
}

func (m *Mesh) load() error {
	if m.network != nil {
		return nil
	}
	if len(m.Model) == 0 {
		return errors.New("this build has no face mesh: build it with make, or turn attributes off")
	}
	network, err := m.Load(facedetect.Graph{
		Format: "tflite", Data: m.Model, Planes: 3, Input: facedetect.Shape{Width: meshSide, Height: meshSide},
		Outputs: []facedetect.Tensor{{Name: "conv2d_21", Length: 3 * meshPoints}, {Name: "conv2d_31", Length: 1}},
	})
	if err != nil {
		return fmt.Errorf("load the face mesh: %w", err)
	}
	m.network = network
	return nil
}

// Close frees the network.
func (m *Mesh) Close() {
	if m.network != nil {
		m.network.Close()
		m.network = nil
	}
}
