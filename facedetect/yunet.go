package facedetect

import (
	"cmp"
	"strconv"

	"github.com/mobilestorm/mobilestorm/facedetect/internal/onnx"
)

// yuNetDepth is two logits and a box.
const yuNetDepth = 6

var yuNetOutputs = []output{{"faces_8", 8, yuNetDepth}, {"faces_16", 16, yuNetDepth}, {"faces_32", 32, yuNetDepth}}

var yuNet = architecture{
	format:  "onnx",
	load:    loadYuNet,
	outputs: yuNetOutputs,
	// At the default MinFace, one run covers a 16:9 or 4:3 picture, lying or standing.
	shapes:    []Shape{{192, 192}, {640, 352}, {480, 352}, {352, 640}, {352, 480}},
	decode:    decodeYuNet,
	minFace:   0.04,
	faintFace: 14,
}

// loadYuNet rewrites the network to read a canvas as it is, drops the key points and joins the other heads.
// That leaves 58 of 106 layers.
func loadYuNet(graph Graph, load Loader) (Network, error) {
	model := onnx.Parse(graph.Data)
	err := model.ReadBlocks(canvasPlanes, func(plane, blueFirst, row, column int) float32 {
		return share(plane, 2-blueFirst, row, column)
	})
	var outputs []onnx.Stack
	for _, o := range yuNetOutputs {
		suffix := "_" + strconv.Itoa(o.stride)
		err = cmp.Or(err, model.JoinHeads(o.name, "cls"+suffix, "obj"+suffix, "bbox"+suffix))
		outputs = append(outputs, onnx.Stack{Name: o.name, Planes: o.depth, Height: graph.Input.Height / o.stride, Width: graph.Input.Width / o.stride})
	}
	if err != nil {
		return nil, err
	}
	graph.Planes, graph.Input = canvasPlanes, Shape{graph.Input.Width / 2, graph.Input.Height / 2}
	graph.Data = model.Encode(onnx.Stack{Name: "input", Planes: graph.Planes, Height: graph.Input.Height, Width: graph.Input.Width}, outputs)
	return load(graph)
}

// decodeYuNet reads three grids, a channel at a time. Each square has two logits, whose probabilities'
// geometric mean is the score, and a box: its centre's offset and the logarithm of its size, both in squares.
func decodeYuNet(tensors [][]float32, input Shape, lowest float32) []detection {
	var found []detection
	least := logit(lowest * lowest)
	for level, grid := range tensors {
		stride, squares := yuNetOutputs[level].stride, len(grid)/yuNetDepth
		columns, unit := input.Width/stride, float32(stride)
		for i, object := range grid[squares : 2*squares] {
			if object < least {
				continue
			}
			if score := sqrt(sigmoid(grid[i]) * sigmoid(object)); score >= lowest {
				b := func(channel int) float32 { return grid[(2+channel)*squares+i] }
				box := boxAround((float32(i%columns)+b(0))*unit, (float32(i/columns)+b(1))*unit, exp(b(2))*unit, exp(b(3))*unit)
				found = append(found, detection{box, score})
			}
		}
	}
	return found
}
