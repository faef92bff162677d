package opencv_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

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

func TestANetworkThatCannotRunIsAnErrorAndNotAnEmptyRoom(t *testing.T) {
	for name, spoil := range map[string]func(*facedetect.Graph){
		"junk":           func(g *facedetect.Graph) { g.Data = []byte("this is not a model of any kind") },
		"unknown format": func(g *facedetect.Graph) { g.Format = "abacus" },
		"missing output": func(g *facedetect.Graph) { g.Outputs[0].Name = "absent" },
		"wrong length":   func(g *facedetect.Graph) { g.Outputs[0].Length++ },
	} {
		graph := scanGraph(t)
		spoil(&graph)
		_, err := opencv.Load(graph)
		require.ErrorContains(t, err, "OpenCV", name)
	}
}

func TestTrimmedYuNetAnswersAsThePublishedOne(t *testing.T) {
	needYuNet(t)
	run := func(graph facedetect.Graph) [][]float32 {
		network, err := opencv.Load(graph)
		require.NoError(t, err)
		t.Cleanup(network.Close)
		random := rand.New(rand.NewPCG(1, 2))
		for i := range network.Input() {
			network.Input()[i] = 255 * random.Float32()
		}
		tensors, err := network.Run()
		require.NoError(t, err)
		return tensors
	}
	graph := scanGraph(t)
	trimmed := run(graph)[1]
	squares := len(trimmed) / 6
	graph.Data = model().Data
	graph.Outputs = []facedetect.Tensor{{Name: "cls_16", Length: squares}, {Name: "obj_16", Length: squares}, {Name: "bbox_16", Length: 4 * squares}}
	published := run(graph)

	const tolerance = 0.05 // Some processors work in 16 bits.
	for square := range squares {
		for head := range 2 {
			require.InDelta(t, published[head][square], 1/(1+math.Exp(-float64(trimmed[head*squares+square]))), tolerance)
		}
		for channel := range 4 {
			require.InDelta(t, published[2][4*square+channel], trimmed[(2+channel)*squares+square], tolerance)
		}
	}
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
