package facedetect

import "time"

const (
	hintScore     = 0.3
	sureScore     = 0.85
	startScore    = 0.65
	keepScore     = 0.5
	sizeTolerance = 0.75
	closeUpSpan   = 1.8
	closeUpReach  = 0.5
	matchReach    = 0.6
	patchSpan     = 1.2
	lostLikeness  = 0.5
	strayPenalty  = 0.005
	momentum      = 0.8
	cutChange     = 20.0
	cutRatio      = 2.0
	maxFaces      = 500

	longestGap  = 500 * time.Millisecond
	shortestGap = 200 * time.Millisecond
)
