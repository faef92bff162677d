// Package onnx fits a model file to an input size. OpenCV ignores the sizes in a file, and ONNX Runtime insists on them.
package onnx

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// Field numbers from onnx.proto.
const (
	modelGraph     = 7
	graphInput     = 11
	graphOutput    = 12
	graphValueInfo = 13
	valueType      = 2
	typeTensor     = 1
	tensorShape    = 2
	shapeDimension = 1
	dimensionValue = 1
)

// An edit returns a message changed, or nil to leave it out.
type edit func(message []byte) ([]byte, error)

// Reshape returns the graph's file with its first input at the graph's size, and every other size left to be worked out.
func Reshape(graph facedetect.Graph) ([]byte, error) {
	var shape []byte
	for _, length := range []int{1, 3, graph.Input.Height, graph.Input.Width} {
		dimension := protowire.AppendVarint(protowire.AppendTag(nil, dimensionValue, protowire.VarintType), uint64(length))
		shape = protowire.AppendBytes(protowire.AppendTag(shape, shapeDimension, protowire.BytesType), dimension)
	}
	inputs := 0
	model, err := within(modelGraph, fields(map[protowire.Number]edit{
		graphInput: func(input []byte) ([]byte, error) {
			if inputs++; inputs > 1 {
				return input, nil // Older files list their weights as inputs.
			}
			return withShape(shape)(input)
		},
		graphOutput:    withShape(nil),
		graphValueInfo: replace(nil),
	}))(graph.Data)
	if err != nil {
		return nil, fmt.Errorf("the model is not an ONNX file: %w", err)
	}
	return model, nil
}

func withShape(shape []byte) edit {
	return within(valueType, within(typeTensor, within(tensorShape, replace(shape))))
}

func replace(message []byte) edit { return func([]byte) ([]byte, error) { return message, nil } }

func within(field protowire.Number, change edit) edit {
	return fields(map[protowire.Number]edit{field: change})
}

// fields edits some of a message's fields, and copies the rest.
func fields(edits map[protowire.Number]edit) edit {
	return func(message []byte) (edited []byte, _ error) {
		for len(message) > 0 {
			number, kind, length := protowire.ConsumeField(message)
			if length < 0 {
				return nil, protowire.ParseError(length)
			}
			field := message[:length]
			message = message[length:]
			if edits[number] == nil || kind != protowire.BytesType {
				edited = append(edited, field...)
				continue
			}
			_, _, tagLength := protowire.ConsumeTag(field)
			value, _ := protowire.ConsumeBytes(field[tagLength:])
			value, err := edits[number](value)
			if err != nil {
				return nil, err
			}
			if value != nil {
				edited = protowire.AppendBytes(append(edited, field[:tagLength]...), value)
			}
		}
		return edited, nil
	}
}
