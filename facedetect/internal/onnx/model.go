// Package onnx rewrites a detector's file into one that gives the same answers for less work. A runtime spends
// more on compiling and calling a small layer than on its arithmetic.
package onnx

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers and enum values from onnx.proto.
const (
	modelGraph = 7

	graphNode, graphWeights                            = 1, 5
	graphInput, graphOutput, graphValueInfo            = 11, 12, 13
	nodeInput, nodeOutput, nodeOperator, nodeAttribute = 1, 2, 4, 5
	attributeName, attributeInteger, attributeIntegers = 1, 3, 8
	tensorDimensions, tensorName, tensorData           = 1, 8, 9

	valueName, valueType           = 1, 2
	typeTensor                     = 1
	typeElement, typeShape         = 1, 2
	shapeDimension, dimensionValue = 1, 1
	elementFloat, floatSize        = 1, 4

	// These are the places of a convolution's inputs.
	kernelOperand, biasOperand = 1, 2
)

// Model is a file that is being edited.
type Model struct {
	file, graph message
	// nodes come after those that they read.
	nodes   []message
	weights map[string]message
}

// Parse reads a file as far as it is sound.
func Parse(file []byte) *Model {
	m := &Model{file: parse(file), weights: map[string]message{}}
	m.graph = parse(m.file.bytes(modelGraph, 0))
	for _, node := range m.graph.all(graphNode) {
		m.nodes = append(m.nodes, parse(node))
	}
	for _, tensor := range m.graph.all(graphWeights) {
		m.weights[parse(tensor).text(tensorName, 0)] = parse(tensor)
	}
	return m
}

// Stack is a tensor of equal planes.
type Stack struct {
	Name                  string
	Planes, Height, Width int
}

// Encode returns a file for this input, with only the layers that lead to these outputs.
func (m *Model) Encode(input Stack, outputs []Stack) []byte {
	var names []string
	var declared [][]byte
	for _, output := range outputs {
		names, declared = append(names, output.Name), append(declared, output.declaration())
	}
	nodes, weights := m.neededFor(names)
	graph := m.graph.with(graphNode, nodes...).with(graphWeights, weights...).
		with(graphInput, input.declaration()).with(graphOutput, declared...).without(graphValueInfo)
	return m.file.with(modelGraph, graph.encode()).encode()
}

// neededFor encodes the nodes and weights that some tensors depend on.
func (m *Model) neededFor(tensors []string) (nodes, weights [][]byte) {
	for _, node := range slices.Backward(m.nodes) {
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
		if tensor, isWeight := m.weights[name]; isWeight {
			weights = append(weights, tensor.encode())
		}
	}
	return nodes, weights
}

func (s Stack) declaration() []byte {
	var shape [][]byte
	for _, length := range []int{1, s.Planes, s.Height, s.Width} {
		shape = append(shape, message{}.withIntegers(dimensionValue, uint64(length)).encode())
	}
	tensor := message{}.withIntegers(typeElement, elementFloat).with(typeShape, message{}.with(shapeDimension, shape...).encode())
	return message{}.with(valueName, []byte(s.Name)).with(valueType, message{}.with(typeTensor, tensor.encode()).encode()).encode()
}

// withAttribute returns a node in which an attribute that it has holds other integers, in the given field.
func withAttribute(node message, name string, field protowire.Number, values ...uint64) message {
	attributes := node.all(nodeAttribute)
	for i, encoded := range attributes {
		if attribute := parse(encoded); attribute.text(attributeName, 0) == name {
			attributes[i] = attribute.withIntegers(field, values...).encode()
		}
	}
	return node.with(nodeAttribute, attributes...)
}
