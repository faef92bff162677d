package ffmpeg

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// x264 writes no field pictures, and always states its reordering. These streams are put together
// bit by bit, from fields of one uncompressed macroblock (ITU-T H.264, 7.3).

// nalUnit packs a header byte, bits padded to a whole byte, and a tail.
func nalUnit(header byte, bits string, tail ...byte) []byte {
	bits = strings.ReplaceAll(bits, " ", "")
	packed := make([]byte, (len(bits)+7)/8)
	for i, bit := range bits {
		packed[i/8] |= byte(bit-'0') << (7 - i%8)
	}
	return append(append([]byte{0, 0, 0, 1, header}, packed...), tail...)
}

// fieldGOP codes frames in the given display order. Each is as bright as 100 plus its place.
func fieldGOP(order ...int) []byte {
	const sps, pps, idr, nonIDR = 0x67, 0x68, 0x65, 0x61
	stream := nalUnit(sps, "01001101 00000000 00011110 1 1 1 011 011 0 1 1 0 0 1 0 0 1")
	stream = append(stream, nalUnit(pps, "1 1 0 0 1 1 1 0 00 1 1 1 0 0 0 1")...)
	for number, place := range order {
		for bottom := range 2 {
			header, idrID, marking := byte(nonIDR), "", "0"
			if number == 0 && bottom == 0 {
				header, idrID, marking = idr, "1", "00"
			}
			slice := fmt.Sprintf("1 0001000 1 %04b 1 %b %s %06b %s 1 000011010", number, bottom, idrID, 2*place+bottom, marking)
			samples := append(bytes.Repeat([]byte{byte(100 + place)}, 384), 0x80)
			stream = append(stream, nalUnit(header, slice, samples...)...)
		}
	}
	return stream
}

func TestFieldsArePairedAndUnstatedReorderingLosesNothing(t *testing.T) {
	order := []int{0, 1, 5, 3, 2, 4, 6}
	units := mustReadUnits(t, writeFile(t, "fields.h264", bytes.Repeat(fieldGOP(order...), 3)))
	require.Len(t, units, 21)
	gops := splitGOPs(units)
	require.Len(t, gops, 3)
	count, last := 0, time.Duration(-1)
	for _, gop := range gops {
		decodeUnits(t, gop, func(frame *codec.Frame) {
			defer frame.Release()
			require.Equal(t, gop[slices.Index(order, count%len(order))].PTS, frame.PTS)
			require.Greater(t, frame.PTS, last)
			last = frame.PTS
			require.EqualValues(t, 100+count%len(order), frame.Y.Pix[0])
			require.Equal(t, frame.Y.Pix[0], frame.Y.Pix[frame.Y.Stride], "the other field")
			count++
		})
	}
	require.Equal(t, len(units), count)
}
