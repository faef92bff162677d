package attributes

import (
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

const interval = time.Second / 15

// fakeMesh sees an upright face in the middle of whatever it is shown.
type fakeMesh struct {
	logit float32
	// astray moves the face to the right, in pixels of the input.
	astray            float32
	loadErr, runErr   error
	loads, runs, open int
	input             []float32
}

func (m *fakeMesh) reader() *Reader {
	return NewReader([]byte("mesh"), func(graph facedetect.Graph) (facedetect.Network, error) {
		if m.loadErr != nil {
			return nil, m.loadErr
		}
		m.loads, m.open, m.input = m.loads+1, m.open+1, make([]float32, graph.InputLength())
		return m, nil
	})
}

func (m *fakeMesh) Input() []float32 { return m.input }
func (m *fakeMesh) Close()           { m.open-- }

func (m *fakeMesh) Run() ([][]float32, error) {
	m.runs++
	points := slices.Repeat([]float32{96 + m.astray, 96, 0}, 468)
	for number, at := range map[int][2]float32{33: {60, 80}, 133: {84, 80}, 362: {108, 80}, 263: {132, 80}, 10: {96, 32}, 152: {96, 160}} {
		points[3*number], points[3*number+1] = at[0]+m.astray, at[1]
	}
	return [][]float32{points, {m.logit}}, m.runErr
}

// fakeSearch gives its results late, four at a time.
type fakeSearch struct {
	faces  func(frame int) []facedetect.Face
	owed   []facedetect.Result
	added  int
	err    error
	closed bool
}

func (s *fakeSearch) Add(frame *codec.Frame) ([]facedetect.Result, error) {
	s.owed, s.added = append(s.owed, facedetect.Result{PTS: frame.PTS, Faces: s.faces(s.added)}), s.added+1
	if len(s.owed) <= 3 {
		return nil, s.err
	}
	return s.End()
}

func (s *fakeSearch) End() (results []facedetect.Result, err error) {
	results, s.owed = s.owed, nil
	return results, s.err
}

func (s *fakeSearch) Close() { s.closed = true }

// facesOf has faces of the given heights in every frame.
func facesOf(heights ...float32) *fakeSearch {
	return &fakeSearch{faces: func(int) (faces []facedetect.Face) {
		for i, height := range heights {
			faces = append(faces, facedetect.Face{Track: i + 1, Box: facedetect.Box{float32(4 * i), 20, height, height}})
		}
		return faces
	}}
}

// camera makes frames of a still pattern, and counts those that have not been released.
type camera struct {
	interval time.Duration
	open     int
}

var pattern = func() codec.Plane {
	const side = 256
	plane := codec.Plane{Pix: make([]byte, side*side), Width: side, Height: side, Stride: side}
	for i := range plane.Pix {
		plane.Pix[i] = byte(128 + 50*math.Sin(float64(i%side)/4) + 50*math.Sin(float64(i/side)/5))
	}
	return plane
}()

// play adds frames as a decoder does: it lets go of each at once.
func (c *camera) play(sequence *Sequence, frames int) (all []facedetect.Result, err error) {
	for i := range frames {
		c.open++
		frame := &codec.Frame{Y: pattern, U: pattern, V: pattern, PTS: time.Duration(i) * c.interval}
		frame.Free = func() { c.open--; frame.Y.Pix = nil }
		results, err := sequence.Add(frame)
		frame.Release()
		if all = append(all, results...); err != nil {
			return all, err
		}
	}
	return all, nil
}
