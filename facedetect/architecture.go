package facedetect

// architecture is what differs between one detector and another.
type architecture struct {
	format string
	// load makes the published graph into a network whose input is a canvas.
	load    func(Graph, Loader) (Network, error)
	outputs []output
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

// graph describes the published file.
func (a *architecture) graph(data []byte, input Shape) Graph {
	graph := Graph{Format: a.format, Data: data, Planes: 3, Input: input}
	for _, o := range a.outputs {
		graph.Outputs = append(graph.Outputs, Tensor{o.name, (input.Width / o.stride) * (input.Height / o.stride) * o.depth})
	}
	return graph
}

var architectures = map[string]*architecture{YuNet: &yuNet, BlazeFace: &blazeFace}
