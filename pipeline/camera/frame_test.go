package camera

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAFrameThatIsReadIsWrittenAndReadAlike(f *testing.F) {
	padded := image.NewYCbCr(image.Rect(0, 0, 8, 3), image.YCbCrSubsampleRatio420)
	padded.Rect.Max.X, padded.Y[8+4], padded.Cr[4+2] = 5, 200, 100
	seed, err := (&Frame{Image: *padded, FullRange: true, Time: 7}).MarshalBinary()
	require.NoError(f, err)
	var read Frame
	require.NoError(f, read.UnmarshalBinary(seed))
	require.Equal(f, padded.YCbCrAt(4, 1), read.Image.YCbCrAt(4, 1))
	require.Equal(f, padded.YCbCrAt(4, 2), read.Image.YCbCrAt(4, 2))

	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var frame, again Frame
		if frame.UnmarshalBinary(data) != nil {
			return
		}
		written, err := frame.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, again.UnmarshalBinary(written))
		require.Equal(t, frame, again)
	})
}
