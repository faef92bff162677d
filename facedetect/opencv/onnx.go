package opencv

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// Field numbers and enum values that we need from onnx.proto.
const (
	modelGraph = 7

	graphNode   = 1
	graphOutput = 12

	valueName = 1
	valueType = 2

	typeTensor = 1

	tensorElement = 1
	tensorShape   = 2
	elementFloat  = 1

	nodeInput     = 1
	nodeOutput    = 2
	nodeOperator  = 4
	nodeAttribute = 5

	attributeName    = 1
	attributeInteger = 3
	attributeType    = 20
	typeInteger      = 2
)

// joinedOutput names the tensor that joinOutputs adds.
const joinedOutput = "joined"

// joinOutputs gives an ONNX model one more tensor that holds its outputs end to end, so that
// Net.Forward can fetch them all: gocv's ForwardLayers leaks a few hundred bytes on every call.
// Protocol buffers merge when concatenated, so the new nodes are simply appended to the file.
func joinOutputs(model []byte, outputs []facedetect.Tensor) []byte {
	var graph []byte
	var flattened []string
	for _, output := range outputs {
		name := output.Name + "_flat"
		graph = appendBytes(graph, graphNode, node("Flatten", name, output.Name))
		flattened = append(flattened, name)
	}
	graph = appendBytes(graph, graphNode, node("Concat", joinedOutput, flattened...))
	graph = appendBytes(graph, graphOutput, floatTensor(joinedOutput))
	return appendBytes(slices.Clone(model), modelGraph, graph)
}

// floatTensor declares a tensor, and leaves its shape to be worked out.
func floatTensor(name string) []byte {
	tensor := appendBytes(appendInteger(nil, tensorElement, elementFloat), tensorShape, nil)
	return appendBytes(appendBytes(nil, valueName, []byte(name)), valueType, appendBytes(nil, typeTensor, tensor))
}

// node encodes an operator that works along axis 1.
func node(operator, output string, inputs ...string) []byte {
	var node []byte
	for _, input := range inputs {
		node = appendBytes(node, nodeInput, []byte(input))
	}
	node = appendBytes(node, nodeOutput, []byte(output))
	node = appendBytes(node, nodeOperator, []byte(operator))

	axis := appendBytes(nil, attributeName, []byte("axis"))
	axis = appendInteger(axis, attributeInteger, 1)
	axis = appendInteger(axis, attributeType, typeInteger)
	return appendBytes(node, nodeAttribute, axis)
}

func appendBytes(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}

func appendInteger(message []byte, field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), value)
}
