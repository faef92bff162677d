// Package opencv runs face detectors on OpenCV's dnn module, with OpenVINO where OpenCV has it.
package opencv

import (
	"errors"
	"fmt"
	"sync"

	"gocv.io/x/gocv"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// loading guards what is global in OpenCV and gocv: the thread count and the last exception.
var loading sync.Mutex

type network struct {
	net     gocv.Net
	forward func() []gocv.Mat
	wanted  []facedetect.Tensor

	input   gocv.Mat
	pixels  []float32
	outputs []gocv.Mat
}

// Load is a facedetect.Loader. Any goroutine may call it, and each network runs on one thread.
func Load(graph facedetect.Graph) (facedetect.Network, error) {
	loading.Lock()
	defer loading.Unlock()
	gocv.SetNumThreads(1)
	gocv.ClearLastException()

	n, err := read(graph)
	if err != nil {
		return nil, err
	}
	// An OpenCV without OpenVINO refuses this with an exception, and keeps its own backend.
	_ = n.net.SetPreferableBackend(gocv.NetBackendOpenVINO)
	gocv.ClearLastException()

	n.input = gocv.NewMatWithSizesWithScalar([]int{1, 3, graph.Input.Height, graph.Input.Width}, gocv.MatTypeCV32F, gocv.Scalar{})
	if n.pixels, err = n.input.DataPtrFloat32(); err == nil {
		_, err = n.Run() // The first run compiles, and only here can we tell why that fails.
	}
	if err != nil {
		n.Close()
		return nil, errors.Join(err, gocv.LastExceptionError())
	}
	return n, nil
}

func read(graph facedetect.Graph) (*network, error) {
	n := &network{wanted: graph.Outputs}
	if graph.Format == "onnx" {
		graph.Data = joinOutputs(graph.Data, graph.Outputs)
		n.forward = func() []gocv.Mat { return []gocv.Mat{n.net.Forward(joinedOutput)} }
	} else {
		var names []string
		for _, output := range graph.Outputs {
			names = append(names, output.Name)
		}
		n.forward = func() []gocv.Mat { return n.net.ForwardLayers(names) }
	}

	var err error
	n.net, err = gocv.ReadNetBytes(graph.Format, graph.Data, nil)
	if n.net == (gocv.Net{}) { // A bad file gives a null network and no error.
		return nil, errors.Join(fmt.Errorf("OpenCV cannot read the %s file", graph.Format), err, gocv.LastExceptionError())
	}
	return n, nil
}

func (n *network) Input() []float32 { return n.pixels }

// Run treats any output that is missing or of the wrong size as a failure, since gocv swallows exceptions.
func (n *network) Run() ([][]float32, error) {
	n.closeOutputs()
	n.net.SetInput(n.input, "")
	n.outputs = n.forward()

	var tensors [][]float32
	for i := range n.outputs {
		values, err := n.outputs[i].DataPtrFloat32()
		for err == nil && len(tensors) < len(n.wanted) && len(values) >= n.wanted[len(tensors)].Length {
			length := n.wanted[len(tensors)].Length
			tensors, values = append(tensors, values[:length]), values[length:]
		}
		if len(values) > 0 {
			return nil, errors.New("OpenCV gave more output than this model should")
		}
	}
	if len(tensors) < len(n.wanted) {
		return nil, fmt.Errorf("OpenCV gave no output %q", n.wanted[len(tensors)].Name)
	}
	return tensors, nil
}

func (n *network) Close() {
	n.closeOutputs()
	_ = n.input.Close() // These never fail.
	_ = n.net.Close()
}

func (n *network) closeOutputs() {
	for i := range n.outputs {
		_ = n.outputs[i].Close()
	}
	n.outputs = nil
}
