package opencv_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

func BenchmarkProbe(b *testing.B) {
	frame := scene.Clip{Faces: 3, Width: 1920, Height: 1080, FPS: 1, Seconds: 1}.Decoded(b)[0]
	detector, err := sharedDetector()
	require.NoError(b, err)
	_, err = detector.Probe(frame) // It compiles the networks.
	require.NoError(b, err)
	for b.Loop() {
		_, err := detector.Probe(frame)
		require.NoError(b, err)
	}
}
