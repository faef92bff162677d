package facedetect

import (
	"cmp"
	"time"
)

// effort is what Settings mean in numbers: how often and how finely to look, and what to believe.
type effort struct {
	// minFace is the height of the smallest face sought, as a share of the picture's shorter side.
	minFace float32
	// sizeTolerance is the share of minFace under which a face is ignored.
	sizeTolerance float32
	// shownShare is how much of a face must be within the picture for it to be reported.
	shownShare float32

	// gap is the time from one scan to the next in an ordinary scene. Other scenes are scanned
	// from slowest to fastest times as often.
	gap              time.Duration
	slowest, fastest float32
	// reach is how far a shot's last frame may be from a scan, as a share of the gap.
	reach     float32
	lookahead time.Duration
	// watertight lets no frame leave before the next scan has had the chance to add a face to it.
	watertight bool

	// startScore is what a face must score to be followed, and keepScore what it must go on scoring.
	startScore, keepScore float32
	// stride is the time from one check of a trail to the next.
	stride time.Duration
	// benefit is the share of the way to a check that missed a face for which the face is kept.
	benefit float32
}

var (
	usual = effort{
		sizeTolerance: 0.8, shownShare: 0.55,
		gap: 500 * time.Millisecond, slowest: calmPace, fastest: wildPace, reach: 0.67,
		startScore: 0.48, keepScore: 0.4, stride: 130 * time.Millisecond, benefit: 0.7,
	}
	sparse = effort{
		sizeTolerance: 0.8, shownShare: 0.55,
		gap: time.Second, slowest: 1, fastest: 1, reach: 0.67,
		startScore: 0.48, keepScore: 0.4, stride: 330 * time.Millisecond, benefit: 0.7,
	}
	careful = effort{
		sizeTolerance: 0.5,
		gap:           200 * time.Millisecond, slowest: 1, fastest: busyPace, watertight: true,
		startScore: 0.4, keepScore: 0.3, stride: 60 * time.Millisecond, benefit: 1,
	}
)

const (
	// blindShare is the share of the gap for which faces may be followed forwards only.
	blindShare = 0.4
	// carefulMinFace is the share of a model's default MinFace from which faces are hidden.
	carefulMinFace = 0.55
)

func newEffort(settings Settings, arch *architecture) effort {
	e, minFace := usual, cmp.Or(settings.MinFace, arch.minFace)
	switch {
	case settings.Careful:
		e, minFace = careful, min(minFace, arch.minFace*carefulMinFace)
	case settings.Sparse:
		e = sparse
	}
	e.minFace, e.lookahead = float32(minFace), settings.Lookahead
	e.gap = min(e.gap, e.lookahead+time.Duration(float64(e.gap)*blindShare))
	if settings.Mode == Static {
		e.gap, e.lookahead = 0, 0
	}
	return e
}
