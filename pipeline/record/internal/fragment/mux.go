package fragment

import (
	"bytes"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/opus"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/chunk"
)

const (
	// firstInterval is how long a picture is taken to last until two have been seen.
	firstInterval = 40 * time.Millisecond
	// longest bounds a fragment, so that a reader finds sound and results near their pictures.
	longest = time.Second
)

// Muxer makes what follows the header of one file.
type Muxer struct {
	Codec string
	// Start is the time of the file's first picture.
	Start time.Duration
	// End is when its last picture so far is over.
	End time.Duration

	sequence uint32
	pictures int
	// last is the latest picture's decoding time.
	last time.Duration
	// nextSound is the earliest tick that a packet of sound can still have.
	nextSound int64
}

// Key is a place where reading can start.
type Key struct {
	_ struct{} `cbor:",toarray"`
	// Time is from the start of the file.
	Time   time.Duration
	Offset int64
}

// Append adds entries to out, and says where in it their GOPs start.
func (m *Muxer) Append(out []byte, entries []Entry) (_ []byte, keys []Key) {
	for len(entries) > 0 {
		if entries[0].IsKey() {
			keys = append(keys, Key{Time: entries[0].Time() - m.Start, Offset: int64(len(out))})
		}
		length := 1
		for length < len(entries) && !entries[length].IsKey() && entries[length].Time()-entries[0].Time() < longest {
			length++
		}
		out = appendResults(m.appendFragment(out, entries[:length]), entries[:length], m.Start)
		entries = entries[length:]
	}
	return out, keys
}

func (m *Muxer) appendFragment(out []byte, entries []Entry) []byte {
	pictures, sounds := run{track: videoTrack, pack: chunk.AppendWithLengths}, run{track: soundTrack, pack: verbatim}
	if m.Codec == codec.VP8 {
		pictures.pack = verbatim
	}
	for _, entry := range entries {
		if entry.Picture != nil {
			m.addPicture(&pictures, entry.Picture)
		} else if entry.Sound != nil {
			m.addSound(&sounds, entry.Sound)
		}
	}
	runs := slices.DeleteFunc([]run{pictures, sounds}, func(r run) bool { return len(r.samples) == 0 })
	if len(runs) == 0 {
		return out
	}
	m.sequence++
	return appendRuns(out, m.sequence, runs)
}

func verbatim(to, data []byte) []byte { return append(to, data...) }

func (m *Muxer) addPicture(to *run, picture *codec.AccessUnit) {
	if len(bytes.TrimLeft(picture.Data, "\x00\x01")) == 0 {
		return // Readers refuse an empty sample.
	}
	interval := picture.DTS - m.last
	if m.pictures++; m.pictures == 1 {
		interval = firstInterval
	}
	// The last picture cannot wait for the next to say how long it lasts. Each fragment has its own time, so no error adds up.
	to.samples = append(to.samples, sample{
		data: picture.Data, at: ticks(picture.DTS-m.Start, videoRate), lasts: ticks(interval, videoRate),
		lead: ticks(picture.PTS-picture.DTS, videoRate), dependent: !picture.Key,
	})
	m.last, m.End = picture.DTS, picture.DTS+min(interval, time.Second)
}

func (m *Muxer) addSound(to *run, sound *codec.Sound) {
	if at := ticks(sound.PTS-m.Start, codec.OpusRate); at >= m.nextSound && len(sound.Data) > 0 {
		to.samples, m.nextSound = append(to.samples, sample{data: sound.Data, at: at, lasts: opus.PacketDuration2(sound.Data)}), at+1
	}
}

const grainsPerSecond = int64(time.Second / Grain)

func ticks(t time.Duration, rate int64) int64 { return int64(t/Grain) * rate / grainsPerSecond }

func timeOf(ticks, rate int64) time.Duration {
	return time.Duration((ticks*grainsPerSecond+rate/2)/rate) * Grain
}
