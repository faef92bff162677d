// Package openvino runs networks on OpenVINO's processor plugin. OpenCV can do so too, but it compiles them anew
// at every start, wakes the drivers of every other device, and copies each input.
package openvino

import (
	"fmt"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

type network struct {
	request request
	input   []float32
	outputs [][]float32
	// planes stands in for an input that is laid out pixel by pixel, as TFLite's are.
	planes []float32
}

// Load is a facedetect.Loader. Any goroutine may call it, and each network runs on one thread.
func Load(graph facedetect.Graph) (facedetect.Network, error) {
	if err := start(); err != nil {
		return nil, err
	}
	blob, err := blobOf(graph)
	if err != nil {
		return nil, err
	}
	var model compiled
	if err := ov.importBlob(ov.core, blob, len(blob), device, &model).err(); err != nil {
		return nil, err
	}
	defer ov.freeCompiled(model) // The request holds on to it.
	n := &network{}
	if err := ov.createRequest(model, &n.request).err(); err != nil {
		return nil, err
	}
	if err := n.findTensors(graph); err != nil {
		n.Close()
		return nil, err
	}
	if graph.Format == "tflite" {
		n.planes = make([]float32, len(n.input))
	}
	return n, nil
}

func (n *network) findTensors(graph facedetect.Graph) (err error) {
	var t tensor
	if err := ov.input(n.request, &t).err(); err != nil {
		return err
	}
	if n.input, err = t.values(graph.InputLength()); err != nil {
		return fmt.Errorf("the input: %w", err)
	}
	n.outputs = make([][]float32, len(graph.Outputs))
	for i, wanted := range graph.Outputs {
		if err := ov.output(n.request, wanted.Name, &t).err(); err != nil {
			return err
		}
		if n.outputs[i], err = t.values(wanted.Length); err != nil {
			return fmt.Errorf("the output %q: %w", wanted.Name, err)
		}
	}
	return nil
}

func (n *network) Input() []float32 {
	if n.planes != nil {
		return n.planes
	}
	return n.input
}

func (n *network) Run() ([][]float32, error) {
	pixels := len(n.planes) / 3
	for i := range pixels {
		n.input[3*i], n.input[3*i+1], n.input[3*i+2] = n.planes[i], n.planes[pixels+i], n.planes[2*pixels+i]
	}
	return n.outputs, ov.infer(n.request).err()
}

func (n *network) Close() { ov.freeRequest(n.request) }
