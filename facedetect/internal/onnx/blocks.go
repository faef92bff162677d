package onnx

import (
	"encoding/binary"
	"errors"
)

// ReadBlocks makes a model take, in place of a picture's three colours, planes with one value for each 2x2 pixels. share
// says how much a plane adds to a colour of the pixel in a row and column of its block. The first layer must be a 3x3
// convolution with a stride of 2 and a padding of 1. Being linear, it can do that mixing as part of its own sums.
func (m *Model) ReadBlocks(planes int, share func(plane, colour, row, column int) float32) error {
	var first message
	if len(m.nodes) > 0 {
		first = m.nodes[0]
	}
	name := first.text(nodeInput, kernelOperand)
	data := m.weights[name].bytes(tensorData, 0)
	filters := make([][3][3][3]float32, len(data)/(3*3*3*floatSize))
	if n, _ := binary.Decode(data, binary.LittleEndian, filters); n == 0 || n != len(data) {
		return errors.New("the model has no 3x3 convolution at its start")
	}

	folded := make([][2][2]float32, len(filters)*planes)
	for i := range folded {
		for colour, kernel := range filters[i/planes] {
			// A kernel covers its own block, and the last row and column of the blocks before.
			for y := 1; y <= 3; y++ {
				for x := 1; x <= 3; x++ {
					folded[i][y/2][x/2] += kernel[y-1][x-1] * share(i%planes, colour, y%2, x%2)
				}
			}
		}
	}
	data, err := binary.Append(nil, binary.LittleEndian, folded)
	m.weights[name] = m.weights[name].withIntegers(tensorDimensions, uint64(len(filters)), uint64(planes), 2, 2).with(tensorData, data)
	first = withAttribute(first, "kernel_shape", attributeIntegers, 2, 2)
	first = withAttribute(first, "strides", attributeIntegers, 1, 1)
	m.nodes[0] = withAttribute(first, "pads", attributeIntegers, 1, 1, 0, 0)
	return err
}
