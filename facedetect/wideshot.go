package facedetect

import (
	"cmp"
	"slices"
	"time"
)

const (
	probeEvery = 20 * time.Second
	// A size is lowered when two probes in a row ask for it, and raised when two minutes' worth allow it.
	probesToLower, probesToRaise = 2, 6
	// A lone small face, such as one on a poster, and a twentieth of a crowd are not worth a finer scan.
	spareFaces, spareShare = 1, 0.05
	// sizeMargin keeps the smallest face clear of the size at which it is barely seen.
	sizeMargin = 0.9
	// Results stay late for a while after a retreat, which is no reason for another.
	queueDrains, retreatLasts = 3 * time.Second, 10 * time.Minute
)

// wideSizes are the steps below YuNet's default. They are few, so that the size does not wander.
var wideSizes = []float64{0.03, 0.02, 0.015, smallestMinFace}

// WideShot chooses a camera's MinFace from probes. It needs YuNet. The zero value is ready to use.
type WideShot struct {
	minFace float64
	// wishes are the sizes that the latest probes asked for, oldest first.
	wishes []float64
	due    time.Time
	// retreated is when it last gave up a size that the nodes could not carry, for floor.
	retreated time.Time
	floor     float64
}

// MinFace is zero while the default will do.
func (w *WideShot) MinFace() float64 { return w.minFace }

// TakeProbe reports whether the GOP that starts now is to be probed. A small picture never is, since the
// default already scans it about as finely as it can be.
func (w *WideShot) TakeProbe(now time.Time, width, height int) bool {
	if now.Before(w.due) || min(width, height) < 1 || finestMinFace(&yuNet, width, height) > wideSizes[0] {
		return false
	}
	if w.due = now.Add(probeEvery); now.Sub(w.retreated) > retreatLasts {
		w.floor = 0
	}
	return true
}

// Learn takes a probe of a picture of this size.
func (w *WideShot) Learn(probe *Probe, width, height int) {
	w.consider(max(sizeFor(probe.Heights), finestMinFace(&yuNet, width, height)))
}

// Relax takes each frame of a camera that is too overloaded for probes. What the size in use finds is
// enough to raise it, so an overload that a crowd brought on ends when the crowd has left.
func (w *WideShot) Relax(now time.Time, faces []Face, width, height int) {
	if w.minFace == 0 || !w.TakeProbe(now, width, height) {
		return
	}
	heights := make([]float32, len(faces))
	for i, face := range faces {
		heights[i] = face.Box[3] / float32(min(width, height))
	}
	w.consider(max(sizeFor(heights), w.minFace))
}

// Retreat raises the size by a step, and keeps it there for a while. It is for results that come so late that
// frames will soon be shed: missing the smallest faces is better than missing all.
func (w *WideShot) Retreat(now time.Time) {
	if w.minFace == 0 || now.Sub(w.retreated) < queueDrains {
		return
	}
	w.floor, w.retreated = yuNet.minFace, now
	for _, size := range wideSizes {
		if size > w.minFace {
			w.floor = size
		}
	}
	w.consider(w.floor)
}

func (w *WideShot) consider(wish float64) {
	size, wish := cmp.Or(w.minFace, yuNet.minFace), max(wish, w.floor)
	w.wishes = append(w.wishes[max(len(w.wishes)+1-probesToRaise, 0):], wish)
	if len(w.wishes) >= probesToLower {
		size = min(size, slices.Max(w.wishes[len(w.wishes)-probesToLower:]))
	}
	if len(w.wishes) == probesToRaise {
		size = max(size, slices.Min(w.wishes))
	}
	if size = max(size, w.floor); wish < size {
		w.due = time.Time{} // Faces are being missed, so the second opinion does not wait.
	}
	if w.minFace = size; size >= yuNet.minFace {
		w.minFace = 0
	}
}

// sizeFor is the largest size that finds all of the faces but the few that can be spared.
func sizeFor(heights []float32) float64 {
	spared := max(spareFaces, int(spareShare*float64(len(heights))))
	if len(heights) <= spared {
		return yuNet.minFace
	}
	needed := float64(slices.Sorted(slices.Values(heights))[spared])
	if needed >= yuNet.minFace*sizeMargin {
		return yuNet.minFace
	}
	for _, size := range wideSizes {
		if size <= needed*sizeMargin {
			return size
		}
	}
	return smallestMinFace
}
