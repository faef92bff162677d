package facedetect

import "time"

const (
	hintScore     = 0.3
	unseenScore   = 0.2
	sureScore     = 0.9
	scanBoxWeight = 0.4
	startScore    = 0.52
	keepScore     = 0.4
	sizeTolerance = 0.8
	closeUpSpan   = 2.5
	closeUpReach  = 0.5
	matchReach    = 0.6
	patchSpan     = 1.4
	lostMismatch  = 0.9
	doubtShare    = 0.34
	strayPenalty  = 8
	momentum      = 0.7
	cutChange     = 20.0
	cutRatio      = 2.0
	busyChange    = 30.0
	maxFaces      = 500
	trackMemory   = 30

	longestGap  = 500 * time.Millisecond
	shortestGap = 200 * time.Millisecond
)
