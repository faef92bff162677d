package bench

import (
	"slices"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// score pairs boxes that overlap by half. Faces under 4% of the shorter side may be found or not, at no cost.
func score(found, reference boxes, shorterSide float32) (recall, precision float64) {
	const sameFace, minFace = 0.5, 0.04
	counts := func(box facedetect.Box) bool { return box[3] >= minFace*shorterSide }
	var hits, misses, extras float64
	for frame, faces := range reference {
		var unpaired []facedetect.Box
		if frame < len(found) {
			unpaired = slices.Clone(found[frame])
		}
		for _, face := range faces {
			i := slices.IndexFunc(unpaired, func(box facedetect.Box) bool { return box.IoU(face) >= sameFace })
			if i >= 0 {
				unpaired = slices.Delete(unpaired, i, i+1)
			}
			if counts(face) && i >= 0 {
				hits++
			} else if counts(face) {
				misses++
			}
		}
		for _, box := range unpaired {
			if counts(box) {
				extras++
			}
		}
	}
	share := func(wrong float64) float64 {
		if wrong == 0 {
			return 1
		}
		return hits / (hits + wrong)
	}
	return share(misses), share(extras)
}
