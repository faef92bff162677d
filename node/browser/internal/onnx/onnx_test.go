package onnx

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

// value encodes a ValueInfoProto of floats. Without lengths it has no shape.
func value(number protowire.Number, name string, lengths ...uint64) []byte {
	var shape []byte
	for _, length := range lengths {
		shape = append(shape, field(1, protowire.AppendVarint([]byte{0x08}, length))...)
	}
	if shape != nil {
		shape = field(2, shape)
	}
	return field(number, field(1, []byte(name)), field(2, field(1, []byte{0x08, 1}, shape)))
}

func TestOnlyTheSizesOfTheInputAndOfWeightsRemain(t *testing.T) {
	version, node, weights := []byte{0x08, 6}, field(1, []byte("a node")), value(11, "weights", 16, 3)
	model := slices.Concat(version, field(7, node, value(11, "in", 1, 3, 640, 640), weights, value(12, "out", 1, 6400), value(13, "between", 8)))

	reshaped, err := Reshape(facedetect.Graph{Data: model, Input: facedetect.Shape{Width: 480, Height: 352}})
	require.NoError(t, err)
	require.Equal(t, slices.Concat(version, field(7, node, value(11, "in", 1, 3, 352, 480), weights, value(12, "out"))), reshaped)

	_, err = Reshape(facedetect.Graph{Data: model[:len(model)-1]})
	require.ErrorContains(t, err, "not an ONNX file")
}
