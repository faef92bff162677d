package facedetect

// architecture is what differs between one detector and another.
type architecture struct {
	format string
	// trim, if set, turns the published file into the one that is run.
	trim    func(file []byte) ([]byte, error)
	outputs []output
	colours colours
	// shapes are the only input sizes ever compiled. The first also holds the close-ups.
	shapes []Shape
	// decode lists the faces that score at least lowest, in pixels of the input.
	decode func(tensors [][]float32, input Shape, lowest float32) []detection

	// minFace is the default for Settings.MinFace.
	minFace float64
	// faintFace is the height in input pixels at which a face still draws a response.
	faintFace float32
}

// output is a tensor that holds depth values for each stride x stride square of the input.
type output struct {
	name          string
	stride, depth int
}

func (a *architecture) graph(data []byte, input Shape) (graph Graph, err error) {
	if a.trim != nil {
		data, err = a.trim(data)
	}
	graph = Graph{Format: a.format, Data: data, Input: input}
	for _, o := range a.outputs {
		graph.Outputs = append(graph.Outputs, Tensor{o.name, (input.Width / o.stride) * (input.Height / o.stride) * o.depth})
	}
	return graph, err
}

// colours says how a network wants its pixels: gain times a value from 0 to 255, plus bias.
type colours struct {
	blueFirst  bool
	gain, bias float32
}

var architectures = map[string]*architecture{YuNet: &yuNet, BlazeFace: &blazeFace}
