package fragment

import (
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/opus"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"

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
	// last is the latest picture's decoding time, and interval the step before it.
	last, interval time.Duration
	// nextSound is the earliest tick that a packet of sound can still have.
	nextSound int64
}

// Buffer is where fragments are put together. It can be used again after a Reset.
type Buffer struct {
	seekablebuffer.Buffer
	payloads []byte
}

// Key is a place where reading can start.
type Key struct {
	_ struct{} `cbor:",toarray"`
	// Time is from the start of the file.
	Time   time.Duration
	Offset int64
}

// Write appends entries to a buffer, and returns where in it their GOPs start.
func (m *Muxer) Write(out *Buffer, entries []Entry) (keys []Key, err error) {
	for len(entries) > 0 {
		if entries[0].IsKey() {
			keys = append(keys, Key{Time: entries[0].Time() - m.Start, Offset: int64(out.Len())})
		}
		length := 1
		for length < len(entries) && !entries[length].IsKey() && entries[length].Time()-entries[0].Time() < longest {
			length++
		}
		if err := m.writeFragment(out, entries[:length]); err != nil {
			return nil, err
		}
		if err := writeResults(out, entries[:length], m.Start); err != nil {
			return nil, err
		}
		entries = entries[length:]
	}
	return keys, nil
}

func (m *Muxer) writeFragment(out *Buffer, entries []Entry) error {
	pictures, sounds := &fmp4.PartTrack{ID: videoTrack}, &fmp4.PartTrack{ID: soundTrack}
	out.payloads = out.payloads[:0]
	for _, entry := range entries {
		if entry.Picture != nil {
			m.addPicture(pictures, entry.Picture, out)
		} else if entry.Sound != nil {
			m.addSound(sounds, entry.Sound)
		}
	}
	part := fmp4.Part{SequenceNumber: m.sequence + 1}
	for _, track := range []*fmp4.PartTrack{pictures, sounds} {
		if len(track.Samples) > 0 {
			part.Tracks = append(part.Tracks, track)
		}
	}
	if part.Tracks == nil {
		return nil
	}
	m.sequence++
	return part.Marshal(out)
}

func (m *Muxer) addPicture(track *fmp4.PartTrack, picture *codec.AccessUnit, out *Buffer) {
	payload := picture.Data
	if m.Codec != codec.VP8 {
		before := len(out.payloads)
		out.payloads = chunk.AppendWithLengths(out.payloads, picture.Data)
		payload = out.payloads[before:]
	}
	if len(payload) == 0 {
		return
	}
	if m.pictures++; m.pictures == 1 {
		m.interval = firstInterval
	} else {
		m.interval = picture.DTS - m.last
	}
	if len(track.Samples) == 0 {
		track.BaseTime = uint64(ticks(picture.DTS-m.Start, videoRate))
	} else {
		track.Samples[len(track.Samples)-1].Duration = uint32(ticks(m.interval, videoRate))
	}
	// The last picture cannot wait for the next to say how long it lasts. Each fragment has its own time, so no error adds up.
	track.Samples = append(track.Samples, &fmp4.Sample{
		Duration: uint32(ticks(m.interval, videoRate)), PTSOffset: int32(ticks(picture.PTS-picture.DTS, videoRate)),
		IsNonSyncSample: !picture.Key, Payload: payload,
	})
	m.last, m.End = picture.DTS, picture.DTS+min(m.interval, time.Second)
}

func (m *Muxer) addSound(track *fmp4.PartTrack, sound *codec.Sound) {
	at := ticks(sound.PTS-m.Start, codec.OpusRate)
	if at < m.nextSound || len(sound.Data) == 0 {
		return
	}
	if len(track.Samples) == 0 {
		track.BaseTime = uint64(at)
	} else {
		track.Samples[len(track.Samples)-1].Duration = uint32(at - (m.nextSound - 1))
	}
	track.Samples = append(track.Samples, &fmp4.Sample{Duration: uint32(opus.PacketDuration2(sound.Data)), Payload: sound.Data})
	m.nextSound = at + 1
}

const grainsPerSecond = int64(time.Second / Grain)

func ticks(t time.Duration, rate int64) int64 { return int64(t/Grain) * rate / grainsPerSecond }

func timeOf(ticks, rate int64) time.Duration {
	return time.Duration((ticks*grainsPerSecond+rate/2)/rate) * Grain
}
