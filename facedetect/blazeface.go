package facedetect

const (
	blazeStride = 4
	blazeDepth  = 16 // a box and six key points
)

var blazeFace = architecture{
	format: "tflite",
	outputs: []output{
		{"reshaped_classifier_face_4", blazeStride, 1},
		{"reshaped_regressor_face_4", blazeStride, blazeDepth},
	},
	load:      loadBlazeFace,
	shapes:    []Shape{{192, 192}},
	decode:    decodeBlazeFace,
	minFace:   0.10,
	faintFace: 19,
}

// blazeNetwork turns a canvas into the red, green and blue, from -1 to 1, that BlazeFace reads.
type blazeNetwork struct {
	Network
	canvas canvas
}

func loadBlazeFace(graph Graph, load Loader) (Network, error) {
	network, err := load(graph)
	if err != nil {
		return nil, err
	}
	return blazeNetwork{network, canvas{graph.Input, make([]float32, canvasPlanes*graph.Input.Width*graph.Input.Height/4)}}, nil
}

func (n blazeNetwork) Input() []float32 { return n.canvas.tensor }

func (n blazeNetwork) Run() ([][]float32, error) {
	n.canvas.colour(n.Network.Input(), 2.0/255, -1)
	return n.Network.Run()
}

// decodeBlazeFace reads one grid. Each square has a logit and a box: its centre's offset from the
// middle of the square and its size, both in pixels.
func decodeBlazeFace(tensors [][]float32, input Shape, lowest float32) []detection {
	var found []detection
	columns := input.Width / blazeStride
	least := logit(lowest)
	for i, value := range tensors[0] {
		if value >= least {
			b := tensors[1][blazeDepth*i:]
			x, y := (float32(i%columns)+0.5)*blazeStride+b[0], (float32(i/columns)+0.5)*blazeStride+b[1]
			found = append(found, detection{boxAround(x, y, b[2], b[3]), sigmoid(value)})
		}
	}
	return found
}
