package ledger

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
)

// A row for each sample would make a report of three days read over a million rows, so they are packed.
// A sample is four uint16 (slot within the page, peak, arrivals, carried) and six float32, little-endian.
const slotsInPage, sampleSize = 180, 32

func pageOf(slot audience.Slot) int64 { return int64(slot) / slotsInPage }

func pack(samples []audience.Sample) []byte {
	data := make([]byte, 0, len(samples)*sampleSize)
	for _, s := range samples {
		for _, count := range [...]int{int(s.Slot % slotsInPage), s.Peak, s.Arrivals, s.Carried} {
			data = binary.LittleEndian.AppendUint16(data, uint16(min(count, math.MaxUint16)))
		}
		for _, sum := range [...]float64{s.Analysed, s.Faces, s.Read, s.Facing, s.Smiling, s.Stayed} {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(sum)))
		}
	}
	return data
}

// unpack appends a page's samples.
func unpack(samples []audience.Sample, page int64, data []byte) []audience.Sample {
	for ; len(data) >= sampleSize; data = data[sampleSize:] {
		count := func(i int) int { return int(binary.LittleEndian.Uint16(data[2*i:])) }
		sum := func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[8+4*i:]))) }
		samples = append(samples, audience.Sample{Slot: audience.Slot(page*slotsInPage + int64(count(0))), Tally: audience.Tally{
			Peak: count(1), Arrivals: count(2), Carried: count(3),
			Analysed: sum(0), Faces: sum(1), Read: sum(2), Facing: sum(3), Smiling: sum(4), Stayed: sum(5),
		}})
	}
	return samples
}

// merge adds a sample to those of a page, which stay in order with one for a slot.
func merge(samples []audience.Sample, sample audience.Sample) []audience.Sample {
	i, found := slices.BinarySearchFunc(samples, sample, func(a, b audience.Sample) int { return cmp.Compare(a.Slot, b.Slot) })
	if !found {
		return slices.Insert(samples, i, sample)
	}
	samples[i].Add(sample.Tally)
	return samples
}
