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
	// Input is the size of each of the input's Planes.
	Input  Shape
	Planes int
	// Outputs are the tensors that Run returns, in order.
	Outputs []Tensor
}

// InputLength is the number of values in the input.
func (g Graph) InputLength() int { return g.Planes * g.Input.Width * g.Input.Height }

// Tensor is one output of a Graph.
type Tensor struct {
	Name string
	// Length is its number of values.
	Length int
}

// Network is a model compiled for one input shape. One goroutine uses it at a time.
type Network interface {
	// Input is the tensor to fill before each Run: plane by plane, each row by row.
	Input() []float32
	// Run returns the Graph's outputs at their full lengths, valid until the next Run or Close.
	Run() ([][]float32, error)
	Close()
}

// Loader compiles a Graph.
type Loader func(Graph) (Network, error)
