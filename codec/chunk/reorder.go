package chunk

import (
	"math/bits"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/mobilestorm/mobilestorm/codec"
)

// StateReordering returns a key unit's data with sequence parameter sets that own up to B-frames, if it may
// have some. Where they do not say, Chrome's decoder finds out by dropping a frame of each GOP.
func StateReordering(name string, key []byte) (data []byte) {
	if name != codec.H264 {
		return key
	}
	for nal := range NALUnits(key) {
		if nal[0]&typeMask == sequenceSet {
			nal = withRestriction(nal)
		}
		data = append(append(data, 0, 0, 1), nal...)
	}
	return data
}

// withRestriction gives a set the bitstream restriction of H.264, E.1.1, unless it has one. The last field of
// such a set is the flag that says so, or the one that says that it has no VUI at all.
func withRestriction(nal []byte) []byte {
	var set h264.SPS
	if set.Unmarshal(nal) != nil || set.VUI != nil && set.VUI.BitstreamRestriction != nil {
		return nal
	}
	const baseline, inDecodingOrder = 66, 2
	if set.ProfileIdc == baseline || set.PicOrderCntType == inDecodingOrder {
		return nal
	}
	old := h264.EmulationPreventionRemove(nal)
	stopBit := 8*len(old) - 1 - bits.TrailingZeros8(old[len(old)-1])
	var w bitWriter
	for i := range stopBit - 1 {
		w.put(uint32(old[i/8]>>(7-i%8)), 1)
	}
	if set.VUI == nil {
		w.put(1<<8, 1+8) // A VUI, with none of its eight other parts.
	}
	w.put(0b11, 2) // A restriction, which lets motion vectors cross the picture's edge.
	// Each frame that waits to be shown is a reference for those before it, and two cover a pyramid.
	frames := min(max(set.MaxNumRefFrames, 2), 16)
	const noLimit, longestVector = 0, 15
	for _, value := range []uint32{noLimit, noLimit, longestVector, longestVector, frames, frames} {
		w.put(value+1, 2*bits.Len32(value+1)-1) // Exp-Golomb, 9.1.
	}
	w.put(1, 1)
	return escape(w.bytes)
}

type bitWriter struct {
	bytes  []byte
	length int
}

// put appends the lowest bits of a value.
func (w *bitWriter) put(value uint32, count int) {
	for ; count > 0; count-- {
		if w.length%8 == 0 {
			w.bytes = append(w.bytes, 0)
		}
		w.bytes[w.length/8] |= byte(value>>(count-1)&1) << (7 - w.length%8)
		w.length++
	}
}

// escape keeps start codes out of a NAL unit (7.4.1).
func escape(raw []byte) (nal []byte) {
	for _, b := range raw {
		if n := len(nal); n >= 2 && nal[n-2] == 0 && nal[n-1] == 0 && b <= 3 {
			nal = append(nal, 3)
		}
		nal = append(nal, b)
	}
	return nal
}
