package video

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

func TestAGOPThatTheClusterIsTooBusyForIsNotProbed(t *testing.T) {
	detector, err := facedetect.New(facedetect.Model{Name: facedetect.YuNet, Data: []byte("never loaded")}, nil)
	require.NoError(t, err)
	finder := modelFinder{detector: detector}
	assert.IsType(t, &probing{}, finder.begin(facedetect.Settings{Probe: true}))
	assert.IsType(t, &facedetect.Sequence{}, finder.begin(facedetect.Settings{Probe: true, Sparse: true}))
}

func TestAProbeThatMakesNoSenseIsRefused(t *testing.T) {
	with := func(height float64) facedetect.Result {
		return facedetect.Result{Width: 9, Height: 9, Probe: &facedetect.Probe{Heights: []float32{float32(height)}}}
	}
	assert.NoError(t, checkSense(with(0.02)))
	assert.Error(t, checkSense(with(math.NaN())))
}

// playProbed has eight nodes, each with a fifth of what it needs, carry a camera that is probed every 20 s.
func playProbed(t *testing.T, perProbe time.Duration) (camera *fakeCamera, asked, made int64) {
	const frames, probeEvery = 3000, 500
	// The odd microsecond keeps results from being in flight at the very instant that lateness is judged.
	v := newVenue(t, 5*interval+time.Microsecond, "a", "b", "c", "d", "e", "f", "g", "h")
	for _, n := range v.nodes {
		n.machine.perProbe = perProbe
	}
	camera = v.addCamera()
	camera.play(func(n int) bool {
		if camera.policy.Settings.Probe = n%probeEvery == probeEvery/2; camera.policy.Settings.Probe {
			asked++
		}
		camera.SetPolicy(camera.policy)
		return n < frames
	}, nil)
	requireFrames(t, camera.results, frames)
	for _, n := range v.nodes {
		made += n.machine.probes.Load()
	}
	return camera, asked, made
}

func TestASlowNodeIsNotSuspectedForTheTimeThatAProbeTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, _, _ := playProbed(t, 1200*time.Millisecond)
		for _, cause := range camera.replays {
			require.NotErrorIs(t, cause, pipeline.ErrWorkerSuspect)
		}
	})
}

func TestAProbeThatHoldsUpANodeIsNotPassedOnToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, asked, made := playProbed(t, 3*time.Second)
		require.NotEmpty(t, camera.replays)
		require.Equal(t, asked, made)
	})
}

func TestADearFirstFrameDoesNotGetItsGOPCopied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera, _, _ := playProbed(t, 400*time.Millisecond)
		require.Empty(t, camera.replays)
	})
}
