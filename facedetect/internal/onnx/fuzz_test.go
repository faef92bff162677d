package onnx

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// smallModel has one filter, and a head after it.
func smallModel() []byte {
	var nodes, weights [][]byte
	input := "input"
	for _, layer := range []struct {
		name           string
		channels, side uint64
	}{{"first", 3, 3}, {"pointwise", 1, 1}, {"head", 1, 3}} {
		tensor := func(name string, values uint64, dimensions ...uint64) []byte {
			weights = append(weights, message{}.withIntegers(tensorDimensions, dimensions...).
				with(tensorName, []byte(name)).with(tensorData, make([]byte, values*floatSize)).encode())
			return []byte(name)
		}
		kernel := tensor(layer.name+" kernel", layer.channels*layer.side*layer.side, 1, layer.channels, layer.side, layer.side)
		nodes = append(nodes, message{}.with(nodeInput, []byte(input), kernel, tensor(layer.name+" bias", 1, 1)).
			with(nodeOutput, []byte(layer.name)).with(nodeOperator, []byte("Conv")).encode())
		input = layer.name
	}
	return message{}.with(modelGraph, message{}.with(graphNode, nodes...).with(graphWeights, weights...).encode()).encode()
}

func FuzzRewrite(f *testing.F) {
	f.Add(smallModel())
	f.Fuzz(func(t *testing.T, file []byte) {
		model := Parse(file)
		if model.ReadBlocks(6, func(_, _, _, _ int) float32 { return 1 }) != nil || model.JoinHeads("joined", "head", "head") != nil {
			require.NotEqual(t, smallModel(), file)
			return
		}
		rewritten := Parse(model.Encode(Stack{"input", 6, 8, 8}, []Stack{{"joined", 2, 8, 8}}))
		require.NotNil(t, rewritten.convolutionBefore("joined"))
	})
}
