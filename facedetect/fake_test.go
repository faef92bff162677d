package facedetect

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// The fake network takes any reddish patch for a face, and answers in YuNet's format. The same
// patch in grey is a head that has turned away: a follower holds it, and the network does not see it.

const (
	roomWidth, roomHeight = 320, 180
	frameTime             = time.Second / 15
)

// fake is a Detector with the record of what its networks did.
type fake struct {
	*Detector
	score         float32
	scans, looks  int
	loaded, freed []Shape
	// failure is returned by every run after the first failAfter.
	failure   error
	failAfter int
}

func newFake() *fake {
	f := &fake{score: 0.95}
	arch := yuNet
	arch.load = func(graph Graph, load Loader) (Network, error) { return load(graph) }
	f.Detector = &Detector{Model{Name: "fake"}, &arch, func(graph Graph) (Network, error) {
		f.loaded = append(f.loaded, graph.Input)
		return &fakeNetwork{f, graph, make([]float32, canvasPlanes*graph.Input.Width*graph.Input.Height/4)}, nil
	}, map[Shape]Network{}}
	return f
}

type fakeNetwork struct {
	*fake
	graph Graph
	input []float32
}

func (n *fakeNetwork) Input() []float32 { return n.input }

func (n *fakeNetwork) Close() { n.freed = append(n.freed, n.graph.Input) }

func (n *fakeNetwork) Run() (tensors [][]float32, _ error) {
	if n.failure != nil && n.scans+n.looks >= n.failAfter {
		return nil, n.failure
	}
	if n.graph.Input == yuNet.shapes[0] {
		n.looks++
	} else {
		n.scans++
	}
	for _, output := range n.graph.Outputs {
		tensors = append(tensors, slices.Repeat([]float32{-20}, output.Length))
	}
	const stride = 8
	for _, patch := range n.redPatches() {
		centre := patch.Min.Add(patch.Max)
		x, y := float64(centre.X)/2/stride, float64(centre.Y)/2/stride
		square, sure := int(y)*n.graph.Input.Width/stride+int(x), float64(logit(n.score))
		size := func(pixels int) float64 { return math.Log(float64(pixels) / stride) }
		for channel, value := range []float64{sure, sure, x - math.Floor(x), y - math.Floor(y), size(patch.Dx()), size(patch.Dy())} {
			tensors[0][channel*len(tensors[0])/yuNetDepth+square] = float32(value)
		}
	}
	return tensors, nil
}

func (n *fakeNetwork) redPatches() (patches []image.Rectangle) {
	width, pixels := n.graph.Input.Width, n.graph.Input.Width*n.graph.Input.Height
	cr := n.input[crPlane*pixels/4:]
	isRed := func(i int) bool { return cr[i/width/2*width/2+i%width/2] > 28 }
	for i := 0; i < pixels; i += 2 {
		if !isRed(i) {
			continue
		}
		corner := image.Pt(i%width, i/width)
		end := corner
		for end.X < width && isRed(corner.Y*width+end.X) {
			end.X++
		}
		i += end.X - corner.X - 2
		if slices.ContainsFunc(patches, corner.In) {
			continue
		}
		for end.Y < n.graph.Input.Height && isRed(end.Y*width+corner.X) {
			end.Y++
		}
		patches = append(patches, image.Rectangle{corner, end})
	}
	return patches
}

// shot is the content of one frame.
type shot struct {
	wall          uint8
	faces, turned []Box
}

// film is a run of frames that counts those which have not been freed.
type film struct {
	frames []*codec.Frame
	shots  []shot
	owed   int
}

func newFilm(length int, script func(frame int) shot) *film {
	f := &film{owed: length}
	for i := range length {
		f.shots = append(f.shots, script(i))
		frame := f.shots[i].draw()
		frame.PTS, frame.Free = time.Duration(i)*frameTime, func() { f.owed-- }
		f.frames = append(f.frames, frame)
	}
	return f
}

func flatPlane(width, height int, value uint8) codec.Plane {
	return codec.Plane{Pix: slices.Repeat([]byte{value}, width*height), Width: width, Height: height, Stride: width}
}

func (s shot) draw() *codec.Frame {
	frame := &codec.Frame{
		Y: flatPlane(roomWidth, roomHeight, 90+s.wall),
		U: flatPlane(roomWidth/2, roomHeight/2, 128), V: flatPlane(roomWidth/2, roomHeight/2, 128),
	}
	const blocks = 5
	var features [blocks * blocks]uint8
	for i, random := 0, rand.New(rand.NewPCG(1, 2)); i < len(features); i++ {
		features[i] = uint8(130 + random.IntN(100))
	}
	for i, head := range slices.Concat(s.faces, s.turned) {
		area := image.Rect(int(head[0]), int(head[1]), int(head[0]+head[2]), int(head[1]+head[3]))
		for y := max(area.Min.Y, 0); y < min(area.Max.Y, roomHeight); y++ {
			for x := max(area.Min.X, 0); x < min(area.Max.X, roomWidth); x++ {
				frame.Y.Pix[y*roomWidth+x] = features[(y-area.Min.Y)*blocks/area.Dy()*blocks+(x-area.Min.X)*blocks/area.Dx()]
				if i < len(s.faces) {
					frame.V.Pix[y/2*roomWidth/2+x/2] = 190
				}
			}
		}
	}
	return frame
}

// walker is a face that moves right, on a path that no straight line between two scans would fit.
func walker(frame int) Box {
	return Box{float32(20 + 4*frame), float32(70 + 2*int(6*math.Sin(float64(frame)/2))), 30, 30}
}

func walking(frame int) shot { return shot{faces: []Box{walker(frame)}} }

// search runs a film as one GOP. It also gives for how many frames each result waited.
func (f *fake) search(t testing.TB, settings Settings, film *film) (results []Result, waits []int) {
	t.Helper()
	sequence := f.Begin(settings)
	defer sequence.Close()
	take := func(now int, ready []Result, err error) {
		require.NoError(t, err)
		for _, result := range ready {
			require.Equal(t, film.frames[len(results)].PTS, result.PTS)
			results, waits = append(results, result), append(waits, now-len(results))
		}
	}
	for i, frame := range film.frames {
		ready, err := sequence.Add(frame)
		frame.Release()
		take(i, ready, err)
	}
	ready, err := sequence.End()
	take(len(film.frames)-1, ready, err)
	require.Len(t, results, len(film.frames))
	require.Zero(t, film.owed, "frames are still held")
	return results, waits
}

// requireFaces checks that the results have the film's faces and no others.
func (f *film) requireFaces(t testing.TB, results []Result) {
	t.Helper()
	for i, result := range results {
		require.Len(t, result.Faces, len(f.shots[i].faces), "frame %d", i)
		for _, want := range f.shots[i].faces {
			found := slices.ContainsFunc(result.Faces, func(face Face) bool { return face.Box.IoU(want) > 0.7 })
			require.True(t, found, "frame %d: %v is not among %v", i, want, result.Faces)
		}
	}
}

// span gives the first and last frames that have a face.
func span(results []Result) (first, last int) {
	first, last = len(results), -1
	for i, result := range results {
		if len(result.Faces) > 0 {
			first, last = min(first, i), i
		}
	}
	return first, last
}

func settingsWith(change func(*Settings)) Settings {
	settings := DefaultSettings()
	change(&settings)
	return settings
}

var everySetting = map[string]Settings{
	"default":      DefaultSettings(),
	"no lookahead": settingsWith(func(s *Settings) { s.Lookahead = 0 }),
	"static":       settingsWith(func(s *Settings) { s.Mode = Static }),
	"careful":      settingsWith(func(s *Settings) { s.Careful = true }),
	"sparse":       settingsWith(func(s *Settings) { s.Sparse = true }),
}
