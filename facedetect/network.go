package facedetect

// The detectors that this package can read the output of.
const (
	YuNet     = "YuNet"
	BlazeFace = "BlazeFace"
)

// Model is a detector's name and the contents of its file.
type Model struct {
	Name string
	Data []byte
}

// Shape is the size of a network's input, in pixels.
type Shape struct{ Width, Height int }

// Graph is all that an inference runtime needs to know to make a Network.
type Graph struct {
	// Format is "onnx" or "tflite".
	Format string
	Data   []byte
	Input  Shape
	// Outputs names the tensors that Run returns, in order.
	Outputs []string
}

// Network is a model compiled for one input shape. One goroutine uses it at a time.
type Network interface {
	// Run takes three colour planes, one after the other and each row by row.
	// The tensors that it returns are valid until the next call of Run or Close.
	Run(input []float32) ([][]float32, error)
	Close()
}

// Loader compiles a Graph.
type Loader func(Graph) (Network, error)
