package facedetect

var yuNet = architecture{
	format: "onnx",
	outputs: []output{
		{"cls_8", 8, 1}, {"obj_8", 8, 1}, {"bbox_8", 8, 4},
		{"cls_16", 16, 1}, {"obj_16", 16, 1}, {"bbox_16", 16, 4},
		{"cls_32", 32, 1}, {"obj_32", 32, 1}, {"bbox_32", 32, 4},
	},
	colours: colours{blueFirst: true, gain: 1},
	// At the default MinFace, one run covers a 16:9 or 4:3 picture, lying or standing.
	shapes:    []Shape{{192, 192}, {640, 352}, {480, 352}, {352, 640}, {352, 480}},
	decode:    decodeYuNet,
	minFace:   0.04,
	faintFace: 14,
}

// decodeYuNet reads three grids. Each square has two probabilities, whose geometric mean is the
// score, and a box: its centre's offset and the logarithm of its size, both in squares.
func decodeYuNet(tensors [][]float32, input Shape, lowest float32) []detection {
	var found []detection
	for level, stride := range []int{8, 16, 32} {
		class, object, boxes := tensors[3*level], tensors[3*level+1], tensors[3*level+2]
		columns, unit := input.Width/stride, float32(stride)
		for i := range class {
			if product := class[i] * object[i]; product >= lowest*lowest {
				b := boxes[4*i:]
				found = append(found, detection{
					box:   boxAround((float32(i%columns)+b[0])*unit, (float32(i/columns)+b[1])*unit, exp(b[2])*unit, exp(b[3])*unit),
					score: min(sqrt(product), 1),
				})
			}
		}
	}
	return found
}
