package assets

import (
	"bytes"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Sample returns the GOP that nodes and decoders are tried on: one second of the demo, as 720p H.264
// at 15 frames a second.
func Sample() []codec.AccessUnit {
	delimiter := []byte{0, 0, 0, 1, 9}
	var units []codec.AccessUnit
	for i, rest := range bytes.Split(sample, delimiter)[1:] {
		at := time.Duration(i) * time.Second / 15
		unit := codec.AccessUnit{Data: append(bytes.Clone(delimiter), rest...), PTS: at, DTS: at}
		if i == 0 {
			unit.Key, unit.Format = true, &codec.Format{Codec: codec.H264, Width: 1280, Height: 720}
		}
		units = append(units, unit)
	}
	return units
}

// SampleFaces returns where the sample's faces are, as x, y, width and height, in some of its frames.
func SampleFaces() map[int][][4]float32 {
	return map[int][][4]float32{
		0:  {{206, 199, 127, 155}, {573, 289, 144, 190}, {1003, 173, 144, 179}},
		7:  {{210, 234, 131, 158}, {577, 256, 144, 179}, {994, 143, 146, 176}},
		14: {{205, 274, 129, 160}, {553, 190, 160, 199}, {981, 125, 146, 179}},
	}
}
