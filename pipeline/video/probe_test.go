package video

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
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
