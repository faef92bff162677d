// Package opencv runs face detectors on OpenCV's dnn module.
package opencv

import (
	"errors"
	"fmt"
	"sync"

	"gocv.io/x/gocv"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

var oneThread = sync.OnceFunc(func() { gocv.SetNumThreads(1) })

type network struct {
	net     gocv.Net
	names   []string
	input   gocv.Mat
	outputs []gocv.Mat
}

// Load is a facedetect.Loader. Its networks use one thread each.
func Load(graph facedetect.Graph) (facedetect.Network, error) {
	oneThread()
	net, err := gocv.ReadNetBytes(graph.Format, graph.Data, nil)
	if err != nil || net == (gocv.Net{}) {
		return nil, errors.Join(fmt.Errorf("OpenCV cannot read the %s file", graph.Format), err)
	}
	_ = net.SetPreferableBackend(gocv.NetBackendOpenVINO)
	input := gocv.NewMatWithSizes([]int{1, 3, graph.Input.Height, graph.Input.Width}, gocv.MatTypeCV32F)
	return &network{net: net, names: graph.Outputs, input: input}, nil
}

func (n *network) Run(input []float32) ([][]float32, error) {
	n.closeOutputs()
	pixels, err := n.input.DataPtrFloat32()
	if err != nil {
		return nil, err
	}
	copy(pixels, input)
	n.net.SetInput(n.input, "")
	n.outputs = n.net.ForwardLayers(n.names)
	if len(n.outputs) != len(n.names) {
		return nil, errors.New("OpenCV gave no output")
	}
	tensors := make([][]float32, len(n.outputs))
	for i := range n.outputs {
		if tensors[i], err = n.outputs[i].DataPtrFloat32(); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}

func (n *network) closeOutputs() {
	for i := range n.outputs {
		_ = n.outputs[i].Close()
	}
	n.outputs = nil
}

func (n *network) Close() {
	n.closeOutputs()
	_ = n.input.Close()
	_ = n.net.Close()
}
