package render

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

func TestACrowdNearTheDetectorsLimitIsMaskedWhole(t *testing.T) {
	for faces, whole := range map[int]bool{100: false, facedetect.MaxFaces - 20: true} {
		var history History
		history.Add(video.Result{Width: 1920, Height: 1080, Faces: make([]facedetect.Face, faces)})
		masks := history.Marks(0).Masks
		require.Equal(t, whole, masks[len(masks)-1] == facedetect.Box{0, 0, 1920, 1080})
	}
}
