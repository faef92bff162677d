package opencv_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/opencv"
)

// scanGraph is the graph that a Detector asks for first.
func scanGraph(t testing.TB) (graph facedetect.Graph) {
	enough := errors.New("enough")
	detector, err := facedetect.New(model(), func(g facedetect.Graph) (facedetect.Network, error) {
		graph = g
		return nil, enough
	})
	require.NoError(t, err)
	_, err = detector.Begin(facedetect.Settings{Mode: facedetect.Static}).Add(scene.Clip{FPS: 1, Seconds: 1}.Decoded(t)[0])
	require.ErrorIs(t, err, enough)
	return graph
}

var loaders = map[string]facedetect.Loader{"the best there is": opencv.Load, "OpenCV's own": opencv.LoadDNN}

func noise(length int) []float32 {
	values, random := make([]float32, length), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = random.Float32()
	}
	return values
}

func run(t *testing.T, load facedetect.Loader, graph facedetect.Graph, input []float32) (tensors [][]float32) {
	t.Helper()
	network, err := load(graph)
	require.NoError(t, err)
	defer network.Close()
	require.Len(t, input, copy(network.Input(), input))
	outputs, err := network.Run()
	require.NoError(t, err)
	for _, output := range outputs {
		tensors = append(tensors, slices.Clone(output))
	}
	return tensors
}

func TestANetworkThatCannotRunIsAnErrorAndNotAnEmptyRoom(t *testing.T) {
	for name, spoil := range map[string]func(*facedetect.Graph){
		"junk":           func(g *facedetect.Graph) { g.Data = []byte("this is not a model of any kind") },
		"unknown format": func(g *facedetect.Graph) { g.Format, g.Data = "abacus", []byte("beads") },
		"missing output": func(g *facedetect.Graph) { g.Outputs[0].Name = "absent" },
		"wrong length":   func(g *facedetect.Graph) { g.Outputs[0].Length++ },
	} {
		for loader, load := range loaders {
			graph := scanGraph(t)
			spoil(&graph)
			_, err := load(graph)
			require.Error(t, err, "%s, on %s", name, loader)
			require.Regexp(t, "OpenCV|OpenVINO", err.Error())
		}
	}
}

func TestRewrittenYuNetAnswersAsThePublishedOne(t *testing.T) {
	needYuNet(t)
	graph := scanGraph(t)
	width, height := 2*graph.Input.Width, 2*graph.Input.Height
	pixels, blocks := width*height, width*height/4
	input, bgr := noise(graph.InputLength()), make([]float32, 3*pixels)
	for i := range input {
		if input[i] *= 255; i >= 4*blocks {
			input[i] = (input[i] - 128) / 4
		}
	}
	for i := range pixels {
		x, y := i%width, i/width
		block := input[y/2*width/2+x/2:]
		luma, cb, cr := block[(y%2*2+x%2)*blocks], block[4*blocks], block[5*blocks]
		bgr[i], bgr[pixels+i], bgr[2*pixels+i] = luma+1.772*cb, luma-0.344*cb-0.714*cr, luma+1.402*cr
	}
	squares := pixels / (16 * 16)
	published := run(t, opencv.LoadDNN, facedetect.Graph{
		Format: "onnx", Data: model().Data, Planes: 3, Input: facedetect.Shape{Width: width, Height: height},
		Outputs: []facedetect.Tensor{{Name: "cls_16", Length: squares}, {Name: "obj_16", Length: squares}, {Name: "bbox_16", Length: 4 * squares}},
	}, bgr)

	const tolerance = 0.05 // Some processors work in 16 bits.
	for loader, load := range loaders {
		rewritten := run(t, load, graph, input)[1]
		for square := range squares {
			for head := range 2 {
				require.InDelta(t, published[head][square], 1/(1+math.Exp(-float64(rewritten[head*squares+square]))), tolerance, loader)
			}
			for channel := range 4 {
				require.InDelta(t, published[2][4*square+channel], rewritten[(2+channel)*squares+square], tolerance, loader)
			}
		}
	}
}

func TestBothRuntimesReadATFLiteInputAlike(t *testing.T) {
	mesh := facedetect.Graph{
		Format: "tflite", Data: assets.Mesh(), Planes: 3, Input: facedetect.Shape{Width: 192, Height: 192},
		Outputs: []facedetect.Tensor{{Name: "conv2d_21", Length: 3 * 468}},
	}
	input := make([]float32, mesh.InputLength())
	for i := range input { // Stripes that differ from colour to colour.
		input[i] = float32(i/192%(20+i/(192*192)*30)) / 80
	}
	const pixels = 2
	require.InDeltaSlice(t, run(t, opencv.LoadDNN, mesh, input)[0], run(t, opencv.Load, mesh, input)[0], pixels)
}

func BenchmarkLoad(b *testing.B) {
	graph := scanGraph(b)
	for b.Loop() {
		network, err := opencv.Load(graph)
		require.NoError(b, err)
		network.Close()
	}
}

func BenchmarkRun(b *testing.B) {
	network, err := opencv.Load(scanGraph(b))
	require.NoError(b, err)
	defer network.Close()
	for b.Loop() {
		_, err := network.Run()
		require.NoError(b, err)
	}
}
