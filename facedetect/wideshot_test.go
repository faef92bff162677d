package facedetect

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func crowdOf(large, small int) *Probe {
	return &Probe{slices.Concat(slices.Repeat([]float32{0.1}, large), slices.Repeat([]float32{20.0 / 1080}, small))}
}

func TestTheSizeFallsQuicklyAndRisesSlowly(t *testing.T) {
	var w WideShot
	var sizes []float64
	for _, small := range []int{60, 0, 60, 60, 0, 0, 0, 0, 0, 0} {
		w.Learn(crowdOf(3, small), 1920, 1080)
		sizes = append(sizes, w.MinFace())
	}
	assert.Equal(t, []float64{0, 0, 0, 0.015, 0.015, 0.015, 0.015, 0.015, 0.015, 0}, sizes)
}

func TestAFewSmallFacesAreNotWorthAFinerScan(t *testing.T) {
	for _, probe := range []*Probe{crowdOf(0, 0), crowdOf(0, 1), crowdOf(5, 1), crowdOf(97, 3)} {
		var w WideShot
		w.Learn(probe, 1920, 1080)
		w.Learn(probe, 1920, 1080)
		assert.Zero(t, w.MinFace(), probe.Heights)
	}
}

func TestProbesAreRareUnlessFacesAreBeingMissed(t *testing.T) {
	var w WideShot
	now := time.Now()
	assert.False(t, w.TakeProbe(now, 640, 360), "the default already sees all that this picture has")
	assert.True(t, w.TakeProbe(now, 1280, 720))
	assert.False(t, w.TakeProbe(now.Add(probeEvery-1), 1280, 720))
	w.Learn(crowdOf(0, 9), 1280, 720)
	assert.True(t, w.TakeProbe(now, 1280, 720))
	w.Learn(crowdOf(0, 9), 1280, 720)
	assert.InDelta(t, 14, 720*w.MinFace(), 0.01, "no finer than the picture's own pixels")
	assert.False(t, w.TakeProbe(now, 1280, 720))
	assert.True(t, w.TakeProbe(now.Add(probeEvery), 1280, 720))
}

func TestUnderOverloadTheSizeRisesOnceTheCrowdHasLeft(t *testing.T) {
	var w WideShot
	w.Learn(crowdOf(0, 60), 1920, 1080)
	w.Learn(crowdOf(0, 60), 1920, 1080)
	now := time.Now()
	after := func(length time.Duration, faces []Face) float64 {
		for end := now.Add(length); now.Before(end); now = now.Add(time.Second) {
			w.Relax(now, faces, 1920, 1080)
		}
		return w.MinFace()
	}
	assert.InDelta(t, 0.015, after(time.Hour, slices.Repeat([]Face{{Box: Box{0, 0, 12, 14}}}, 60)), 0, "and it never falls")
	assert.InDelta(t, 0.015, after(time.Minute, nil), 0)
	assert.Zero(t, after(time.Minute, nil))
}

func TestASizeThatTheNodesCannotCarryIsGivenUpForAWhile(t *testing.T) {
	var w WideShot
	now := time.Now()
	sizeAfter := func(wait time.Duration, do func()) float64 {
		now = now.Add(wait)
		do()
		return w.MinFace()
	}
	retreat := func() { w.Retreat(now) }
	probe := func() {
		for range probesToLower {
			w.TakeProbe(now, 1920, 1080)
			w.Learn(crowdOf(0, 60), 1920, 1080)
		}
	}
	assert.Equal(t, []float64{0.015, 0.02, 0.02, 0.03, 0, 0, 0.015}, []float64{
		sizeAfter(0, probe), sizeAfter(0, retreat), sizeAfter(time.Second, retreat), sizeAfter(queueDrains, retreat),
		sizeAfter(queueDrains, retreat), sizeAfter(time.Minute, probe), sizeAfter(retreatLasts, probe),
	})
}
