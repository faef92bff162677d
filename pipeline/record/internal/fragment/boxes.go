package fragment

import "encoding/binary"

// run is one track's part of a fragment.
type run struct {
	track   uint32
	pack    func(to, data []byte) []byte
	samples []sample
}

// sample has its times in its track's ticks. Only the last of a run needs to know how long it lasts.
type sample struct {
	data            []byte
	at, lasts, lead int64
	dependent       bool

	// Where it has been put, from the start of the fragment.
	offset, size int
}

// Versions and flags, from ISO/IEC 14496-12, 8.8.
const (
	version1           = 1 << 24
	offsetsFromMoof    = 0x020000
	hasOffsetAndFields = 0x000f01
	nonSync            = 1 << 16
)

// appendRuns adds a moof and its mdat. The library's way copies each picture three times, and this one once.
func appendRuns(out []byte, sequence uint32, runs []run) []byte {
	// The moof's length does not depend on the sizes in it, so it is written again once they are known.
	start := len(out)
	out = box(appendMoof(out, sequence, runs), "mdat", func(out []byte) []byte {
		for _, r := range runs {
			for i := range r.samples {
				s, before := &r.samples[i], len(out)
				out = r.pack(out, s.data)
				s.offset, s.size = before-start, len(out)-before
			}
		}
		return out
	})
	appendMoof(out[:start], sequence, runs)
	return out
}

func appendMoof(out []byte, sequence uint32, runs []run) []byte {
	return box(out, "moof", func(out []byte) []byte {
		out = wordBox(out, "mfhd", 0, sequence)
		for _, r := range runs {
			out = box(out, "traf", r.appendBoxes)
		}
		return out
	})
}

func (r run) appendBoxes(out []byte) []byte {
	first := r.samples[0]
	table := []uint32{version1 | hasOffsetAndFields, uint32(len(r.samples)), uint32(first.offset)}
	for i, s := range r.samples {
		var flags uint32
		if s.dependent {
			flags = nonSync
		}
		if i+1 < len(r.samples) {
			s.lasts = r.samples[i+1].at - s.at
		}
		table = append(table, uint32(s.lasts), uint32(s.size), flags, uint32(s.lead))
	}
	out = wordBox(out, "tfhd", offsetsFromMoof, r.track)
	out = wordBox(out, "tfdt", version1, uint32(first.at>>32), uint32(first.at))
	return wordBox(out, "trun", table...)
}

func box(out []byte, kind string, body func([]byte) []byte) []byte {
	start := len(out)
	out = body(append(append(out, 0, 0, 0, 0), kind...))
	binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start))
	return out
}

func wordBox(out []byte, kind string, words ...uint32) []byte {
	return box(out, kind, func(out []byte) []byte {
		for _, word := range words {
			out = binary.BigEndian.AppendUint32(out, word)
		}
		return out
	})
}
