package video

import (
	"image"

	"github.com/mobilestorm/mobilestorm/pipeline/camera"
)

// Flatten gives a frame to a user's bolt beside the Decoder.
func (t frameTuple) Flatten() []byte {
	frame := camera.Frame{
		Image: image.YCbCr{
			Y: t.Y.Pix, Cb: t.U.Pix, Cr: t.V.Pix, YStride: t.Y.Stride, CStride: t.U.Stride, Rect: image.Rect(0, 0, t.Y.Width, t.Y.Height),
		},
		FullRange: t.FullRange, Orientation: t.Orientation, Time: t.PTS,
	}
	data, _ := frame.MarshalBinary() // Its head has a fixed size.
	return data
}
