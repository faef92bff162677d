package chunk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
)

// NALUnits yields those of an Annex B unit of H.264 or H.265. Unlike mediacommon's reader, it takes any number of slices.
func NALUnits(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for nal := range bytes.SplitSeq(data, []byte{0, 0, 1}) {
			if nal = bytes.TrimRight(nal, "\x00"); len(nal) > 0 && !yield(nal) {
				return
			}
		}
	}
}

// AppendWithLengths appends an Annex B unit in the form that MP4 has: each NAL unit after its length.
func AppendWithLengths(to, annexB []byte) []byte {
	for nal := range NALUnits(annexB) {
		to = append(binary.BigEndian.AppendUint32(to, uint32(len(nal))), nal...)
	}
	return to
}

// ToAnnexB undoes [AppendWithLengths], in place.
func ToAnnexB(data []byte) error {
	const lengthSize, startCode = 4, 1
	for len(data) > 0 {
		if len(data) < lengthSize || uint64(binary.BigEndian.Uint32(data)) > uint64(len(data)-lengthSize) {
			return errors.New("a NAL unit is cut short")
		}
		length := int(binary.BigEndian.Uint32(data))
		binary.BigEndian.PutUint32(data, startCode)
		data = data[lengthSize+length:]
	}
	return nil
}
