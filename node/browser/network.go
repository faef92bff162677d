//go:build js

package main

import (
	"fmt"
	"syscall/js"
	"unsafe"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// network is a Network of networks.ts, which lives in another WebAssembly memory.
type network struct {
	remote  js.Value
	wanted  []facedetect.Tensor
	input   []float32
	outputs [][]float32
}

func loadNetwork(host js.Value, graph facedetect.Graph) (_ facedetect.Network, err error) {
	n := &network{wanted: graph.Outputs, input: make([]float32, graph.InputLength())}
	var names []any
	for _, output := range graph.Outputs {
		names, n.outputs = append(names, output.Name), append(n.outputs, make([]float32, output.Length))
	}
	n.remote, err = await(host.Call("loadNetwork", map[string]any{
		"format": graph.Format, "data": toJS(graph.Data), "outputs": names,
		"planes": graph.Planes, "width": graph.Input.Width, "height": graph.Input.Height,
	}))
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (n *network) Input() []float32 { return n.input }

func (n *network) Run() ([][]float32, error) {
	js.CopyBytesToJS(n.remote.Get("input"), bytesOf(n.input))
	tensors, err := await(n.remote.Call("run"))
	if err != nil {
		return nil, err
	}
	for i, output := range n.outputs {
		tensor := tensors.Index(i)
		if length := tensor.Length() / 4; length != len(output) {
			return nil, fmt.Errorf("the output %q has %d values, and should have %d", n.wanted[i].Name, length, len(output))
		}
		js.CopyBytesToGo(bytesOf(output), tensor)
	}
	return n.outputs, nil
}

func (n *network) Close() { n.remote.Call("close") }

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
