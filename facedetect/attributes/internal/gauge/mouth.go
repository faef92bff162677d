package gauge

import "github.com/mobilestorm/mobilestorm/codec"

var (
	// mouth is centred on the upper lip, so as to take in the folds beside the nose.
	mouth = []int{0, 2, 61, 291}
	// smilePairs are the points that a smile moves, left and right: lips, cheeks, nostrils, lids, chin and brows.
	smilePairs = [][2]int{
		{61, 291}, {78, 308}, {40, 270}, {37, 267}, {91, 321}, {84, 314}, {81, 311}, {178, 402},
		{57, 287}, {205, 425}, {50, 280}, {129, 358}, {145, 374}, {159, 386}, {148, 377}, {105, 334},
	}
)

// Expression describes the mouth's pixels and the face's shape, alike for a face and its mirror image.
func (h *Head) Expression(frame *codec.Frame) []float64 {
	const cellsPerSpan, columns, rows, block = 20, 32, 22, 5
	g := h.grid(h.mean(mouth), cellsPerSpan, columns, rows)
	features := edges(frame, g, block)
	for i, mirrored := range edges(frame, g.mirrored(), block) {
		features[i] += mirrored
	}
	origin := h.betweenEyes()
	for _, pair := range smilePairs {
		apart, middle := h.points[pair[1]].minus(h.points[pair[0]]), h.mean(pair[:]).minus(origin)
		features = append(features, apart.dot(h.right)/h.span, middle.dot(h.down)/h.span, middle.dot(h.back)/h.span)
	}
	return features
}
