package onnx

import (
	"fmt"
	"slices"
)

// JoinHeads adds an output that has the channels of some others' last convolutions, one after the other. Each of those
// must come from a 1x1 convolution of the same tensor and a depthwise one, followed by layers that only rearrange or squash it.
func (m *Model) JoinHeads(name string, heads ...string) error {
	var pointwise, depthwise []message
	for _, head := range heads {
		last := m.convolutionBefore(head)
		first := m.convolutionBefore(last.text(nodeInput, 0))
		if first == nil {
			return fmt.Errorf("the model has no detection head %q", head)
		}
		pointwise, depthwise = append(pointwise, first), append(depthwise, last)
	}
	middle := name + "_pointwise"
	first, _ := m.stack(pointwise, pointwise[0].text(nodeInput, 0), middle)
	last, channels := m.stack(depthwise, middle, name)
	m.nodes = append(m.nodes, first, withAttribute(last, "group", attributeInteger, channels))
	return nil
}

// convolutionBefore finds the last convolution on the way to a tensor, or nil.
func (m *Model) convolutionBefore(tensor string) message {
	for _, node := range slices.Backward(m.nodes) {
		if node.text(nodeOutput, 0) != tensor {
			continue
		}
		if node.text(nodeOperator, 0) == "Conv" {
			return node
		}
		tensor = node.text(nodeInput, 0)
	}
	return nil
}

// stack makes one convolution that has the output channels of several.
func (m *Model) stack(convolutions []message, input, output string) (node message, channels uint64) {
	inputs := [][]byte{[]byte(input)}
	for _, operand := range []int{kernelOperand, biasOperand} {
		var tensor message
		var data []byte
		for _, convolution := range convolutions {
			tensor = m.weights[convolution.text(nodeInput, operand)]
			data = append(data, tensor.bytes(tensorData, 0)...)
		}
		dimensions := tensor.integers(tensorDimensions)
		channels = uint64(len(data) / floatSize)
		for _, length := range dimensions[min(1, len(dimensions)):] {
			channels /= max(length, 1)
		}
		name := fmt.Appendf(nil, "%s_%d", output, operand)
		dimensions = append([]uint64{channels}, dimensions[min(1, len(dimensions)):]...)
		m.weights[string(name)] = tensor.withIntegers(tensorDimensions, dimensions...).with(tensorName, name).with(tensorData, data)
		inputs = append(inputs, name)
	}
	return convolutions[0].with(nodeInput, inputs...).with(nodeOutput, []byte(output)), channels
}
