// Package opencv runs networks on OpenCV's dnn module, or straight on the OpenVINO that comes with it.
package opencv

import (
	"errors"
	"fmt"
	"sync"

	"gocv.io/x/gocv"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/internal/openvino"
)

// loading guards what is global in OpenCV and gocv: the thread count and the last exception.
var loading sync.Mutex

type network struct {
	net    gocv.Net
	wanted []facedetect.Tensor
	names  []string

	input   gocv.Mat
	pixels  []float32
	outputs []gocv.Mat
}

// Load is a facedetect.Loader. Any goroutine may call it, and each network runs on one thread.
func Load(graph facedetect.Graph) (facedetect.Network, error) {
	if openvino.Installed() {
		return openvino.Load(graph)
	}
	return loadDNN(graph)
}

func loadDNN(graph facedetect.Graph) (facedetect.Network, error) {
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

	n.input = gocv.NewMatWithSizesWithScalar([]int{1, graph.Planes, graph.Input.Height, graph.Input.Width}, gocv.MatTypeCV32F, gocv.Scalar{})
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
	for _, output := range graph.Outputs {
		n.names = append(n.names, output.Name)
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
	n.outputs = forward(n.net, n.names)

	tensors := make([][]float32, len(n.wanted))
	for i, wanted := range n.wanted {
		if i < len(n.outputs) {
			tensors[i], _ = n.outputs[i].DataPtrFloat32() // It has no values if this fails.
		}
		if len(tensors[i]) != wanted.Length {
			return nil, fmt.Errorf("OpenCV gave %d values for the output %q, which should have %d", len(tensors[i]), wanted.Name, wanted.Length)
		}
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
