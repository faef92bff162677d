package facedetect

import (
	"cmp"
	"time"
)

// effort is what Settings mean in numbers: how often and how finely to look, and what to believe.
type effort struct {
	// minFace is the height of the smallest face sought, as a share of the picture's shorter side.
	minFace float32
	// gap is the time from one scan to the next in a calm scene, and lookahead how long a result may wait.
	gap, lookahead time.Duration
	// reach is how far a shot's last frame may be from a scan, as a share of the gap.
	reach float32
	// startScore is what a face must score to be followed, and keepScore what it must go on scoring.
	startScore, keepScore float32
	// doubtShare is how much of the way between a scan that saw a face and one that did not is left without it.
	doubtShare float32
	// sizeTolerance is the share of minFace under which a face is ignored.
	sizeTolerance float32
	// shownShare is how much of a face must be within the picture for it to be reported.
	shownShare float32
}

var (
	usual   = effort{gap: 500 * time.Millisecond, reach: 0.67, startScore: 0.52, keepScore: 0.4, doubtShare: 0.34, sizeTolerance: 0.8, shownShare: 0.55}
	sparse  = effort{gap: 1000 * time.Millisecond, reach: 0.67, startScore: 0.52, keepScore: 0.4, doubtShare: 0.34, sizeTolerance: 0.8, shownShare: 0.55}
	careful = effort{gap: 200 * time.Millisecond, startScore: 0.4, keepScore: 0.3, sizeTolerance: 0.5}
)

const (
	// blindShare is the share of the gap for which faces can be followed forwards only.
	blindShare = 0.4
	// carefulMinFace is the share of a model's default MinFace from which faces are hidden.
	carefulMinFace = 0.55
)

func newEffort(settings Settings, arch *architecture) effort {
	e, minFace, blind := usual, cmp.Or(settings.MinFace, arch.minFace), blindShare
	switch {
	case settings.Careful:
		// No frame may leave before the next scan has had the chance to add a face to it.
		e, minFace, blind = careful, min(minFace, arch.minFace*carefulMinFace), 0
	case settings.Sparse:
		e = sparse
	}
	e.minFace, e.lookahead = float32(minFace), settings.Lookahead
	e.gap = min(e.gap, e.lookahead+time.Duration(float64(e.gap)*blind))
	if settings.Mode == Static {
		e.gap, e.lookahead = 0, 0
	}
	return e
}
