// Package onnx trims a detector's file down to the layers that are needed. A runtime spends more on
// compiling and calling a small layer than on its arithmetic.
package onnx

import (
	"fmt"
	"slices"
)

// Field numbers and enum values from onnx.proto.
const (
	modelGraph = 7

	graphNode, graphWeights, graphOutput, graphValueInfo = 1, 5, 12, 13
	nodeInput, nodeOutput, nodeOperator, nodeAttribute   = 1, 2, 4, 5
	attributeName, attributeInteger                      = 1, 3
	tensorDimensions, tensorName, tensorData             = 1, 8, 9

	valueName, valueType    = 1, 2
	typeTensor              = 1
	typeElement, typeShape  = 1, 2
	elementFloat, floatSize = 1, 4
)

// Join describes one output of a trimmed model.
type Join struct {
	Name string
	// Heads are outputs of the original. Each comes from a 1x1 convolution of the same tensor and a
	// depthwise one, followed by layers that only rearrange or squash it.
	Heads []string
}

// JoinHeads returns a model with only the given outputs. Each has the channels of its heads' last
// convolutions, one after the other. The layers that followed those are gone.
func JoinHeads(file []byte, joins []Join) ([]byte, error) {
	model := parse(file)
	encoded := parse(model.bytes(modelGraph, 0))
	g := graph{weights: map[string]message{}}
	for _, node := range encoded.all(graphNode) {
		g.nodes = append(g.nodes, parse(node))
	}
	for _, tensor := range encoded.all(graphWeights) {
		g.weights[parse(tensor).text(tensorName, 0)] = parse(tensor)
	}

	var names []string
	var outputs [][]byte
	for _, join := range joins {
		if err := g.join(join); err != nil {
			return nil, err
		}
		names, outputs = append(names, join.Name), append(outputs, floatTensor(join.Name))
	}
	nodes, weights := g.neededFor(names)
	encoded = encoded.with(graphNode, nodes...).with(graphWeights, weights...).with(graphOutput, outputs...).without(graphValueInfo)
	return model.with(modelGraph, encoded.encode()).encode(), nil
}

type graph struct {
	// nodes come after those that they read.
	nodes   []message
	weights map[string]message
}

func (g *graph) join(join Join) error {
	var pointwise, depthwise []message
	for _, head := range join.Heads {
		last := g.convolutionBefore(head)
		first := g.convolutionBefore(last.text(nodeInput, 0))
		if first == nil {
			return fmt.Errorf("the model has no detection head %q", head)
		}
		pointwise, depthwise = append(pointwise, first), append(depthwise, last)
	}
	middle := join.Name + "_pointwise"
	first, _ := g.stack(pointwise, pointwise[0].text(nodeInput, 0), middle)
	last, channels := g.stack(depthwise, middle, join.Name)

	attributes := last.all(nodeAttribute)
	for i, encoded := range attributes {
		if attribute := parse(encoded); attribute.text(attributeName, 0) == "group" {
			attributes[i] = attribute.withIntegers(attributeInteger, channels).encode()
		}
	}
	g.nodes = append(g.nodes, first, last.with(nodeAttribute, attributes...))
	return nil
}

// convolutionBefore finds the last convolution on the way to a tensor, or nil.
func (g *graph) convolutionBefore(tensor string) message {
	for _, node := range slices.Backward(g.nodes) {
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
func (g *graph) stack(convolutions []message, input, output string) (node message, channels uint64) {
	const kernel, bias = 1, 2
	inputs := [][]byte{[]byte(input)}
	for _, operand := range []int{kernel, bias} {
		var tensor message
		var data []byte
		for _, convolution := range convolutions {
			tensor = g.weights[convolution.text(nodeInput, operand)]
			data = append(data, tensor.bytes(tensorData, 0)...)
		}
		dimensions := tensor.integers(tensorDimensions)
		channels = uint64(len(data) / floatSize)
		for _, length := range dimensions[min(1, len(dimensions)):] {
			channels /= max(length, 1)
		}
		name := fmt.Appendf(nil, "%s_%d", output, operand)
		dimensions = append([]uint64{channels}, dimensions[min(1, len(dimensions)):]...)
		g.weights[string(name)] = tensor.withIntegers(tensorDimensions, dimensions...).with(tensorName, name).with(tensorData, data)
		inputs = append(inputs, name)
	}
	return convolutions[0].with(nodeInput, inputs...).with(nodeOutput, []byte(output)), channels
}

// neededFor encodes the nodes and weights that some tensors depend on.
func (g *graph) neededFor(tensors []string) (nodes, weights [][]byte) {
	for _, node := range slices.Backward(g.nodes) {
		if !slices.Contains(tensors, node.text(nodeOutput, 0)) {
			continue
		}
		nodes = append(nodes, node.encode())
		for _, input := range node.all(nodeInput) {
			tensors = append(tensors, string(input))
		}
	}
	slices.Reverse(nodes)
	slices.Sort(tensors)
	for _, name := range slices.Compact(tensors) {
		if tensor, isWeight := g.weights[name]; isWeight {
			weights = append(weights, tensor.encode())
		}
	}
	return nodes, weights
}

// floatTensor declares a tensor, and leaves its shape to be worked out.
func floatTensor(name string) []byte {
	tensor := message{}.withIntegers(typeElement, elementFloat).with(typeShape, nil)
	return message{}.with(valueName, []byte(name)).with(valueType, message{}.with(typeTensor, tensor.encode()).encode()).encode()
}
