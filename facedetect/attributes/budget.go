package attributes

import (
	"cmp"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	// smallestFace is the height in pixels from which a face is read.
	smallestFace = 48
	// favour is how much larger a face counts once it is being read, so that one on the edge does not flicker.
	favour = 1.2
	// mostRuns is for one face in one frame.
	mostRuns = 3
)

// budget bounds the work on a GOP, so that a crowd cannot stall a node.
type budget struct {
	// faces and runs of the mesh are for each frame.
	faces, runs int
	// A face's mesh is renewed after longestGap of video, or from shortestGap if its look has changed.
	// With no gaps, every frame is read afresh.
	shortestGap, longestGap time.Duration
}

func newBudget(settings facedetect.Settings) budget {
	b := budget{faces: 12, runs: 24, shortestGap: 125 * time.Millisecond, longestGap: 325 * time.Millisecond}
	if settings.Sparse {
		b = budget{faces: 4, runs: 8, shortestGap: 490 * time.Millisecond, longestGap: 990 * time.Millisecond}
	}
	if settings.Mode == facedetect.Static {
		b.shortestGap, b.longestGap = 0, 0
	}
	return b
}

// choose picks the largest faces, and says how often the mesh may run for each.
func (b budget) choose(faces []facedetect.Face, beingRead map[int]*subject) (chosen []*facedetect.Face, runs int) {
	size := func(face *facedetect.Face) float32 {
		if beingRead[face.Track] != nil {
			return face.Box[3] * favour
		}
		return face.Box[3]
	}
	for i := range faces {
		if size(&faces[i]) >= smallestFace {
			chosen = append(chosen, &faces[i])
		}
	}
	slices.SortStableFunc(chosen, func(a, b *facedetect.Face) int { return cmp.Compare(size(b), size(a)) })
	chosen = chosen[:min(len(chosen), b.faces)]
	return chosen, min(b.runs/max(len(chosen), 1), mostRuns)
}
