package facedetect

import "slices"

const (
	thumbnailSide = 16
	// A picture whose mean luma is under wellLit is brightened to that, by up to mostGain times.
	wellLit, mostGain = 70, 4
	// The networks were trained on pictures with no luma over white, so brightening lets
	// only glarePercent of a picture pass it.
	glarePercent = 10
)

// A thumbnail is a few samples of luma from all over a picture.
type thumbnail [thumbnailSide * thumbnailSide]uint8

// gain is the factor that brings a dim picture up to the light that the networks know.
func (t thumbnail) gain(black float32) float32 {
	total := 0
	for _, cell := range t {
		total += int(cell)
	}
	gain := wellLit / max(float32(total)/float32(len(t))-black, 1)
	if gain <= 1 {
		return 1
	}
	slices.Sort(t[:])
	bright := float32(t[len(t)*(100-glarePercent)/100]) - black
	return max(min(gain, mostGain, (255-black)/max(bright, 1)), 1)
}
