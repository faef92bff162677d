package rtpvideo

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/ntp"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

func TestSoundFindsThePicturesClock(t *testing.T) {
	const packet, rate, soundZero, videoZero = 20 * time.Millisecond, 8000, math.MaxUint32 - 999, 12345
	start := time.Now()
	reports := func(soundClockOff time.Duration) senderReports {
		return senderReports{
			video: &rtcp.SenderReport{NTPTime: ntp.Encode(start), RTPTime: videoZero},
			sound: &rtcp.SenderReport{NTPTime: ntp.Encode(start.Add(soundClockOff)), RTPTime: soundZero},
		}
	}
	steady := func(at time.Duration) time.Duration { return at }
	for name, c := range map[string]struct {
		reports senderReports
		// late is how much longer sound takes to arrive, and clock what its timestamps say.
		late  time.Duration
		clock func(time.Duration) time.Duration
	}{
		"by reports, when sound comes late": {reports(0), 700 * time.Millisecond, steady},
		"by arrival, without reports":       {senderReports{}, 0, steady},
		"by arrival, when reports are junk": {reports(time.Hour), 0, steady},
		"with a clock that drifts":          {senderReports{}, 0, func(at time.Duration) time.Duration { return at + at/200 }},
		"with a clock that jumps": {reports(0), 0, func(at time.Duration) time.Duration {
			return at - at.Truncate(30*time.Second)*100
		}},
	} {
		t.Run(name, func(t *testing.T) {
			pictures, jitter := &counter{}, rand.New(rand.NewPCG(1, 2))
			sync, wrong := lipSync{rate: rate, pictures: pictures}, 0
			for at := time.Duration(0); at < time.Minute; at += packet {
				now := at + packet + c.late
				picture := now.Truncate(40 * time.Millisecond)
				pictures.advance(videoZero)
				pictures.advance(videoZero + Ticks(picture))
				sync.notePicture(picture, start.Add(picture))
				arrived := start.Add(now + time.Duration(jitter.IntN(40))*time.Millisecond)
				if (sync.place(soundZero+TicksAt(c.clock(at), rate), packet, arrived, c.reports) - at).Abs() > 70*time.Millisecond {
					wrong++
				}
			}
			require.LessOrEqual(t, wrong, sightings/2+1, "only a jump may misplace sound, and briefly")
		})
	}
}

func FuzzSound(f *testing.F) {
	f.Add([]byte{0, 16, 0, 16, 1, 2}, uint32(0))
	f.Fuzz(func(t *testing.T, payload []byte, timestamp uint32) {
		for _, name := range []string{codec.AAC, codec.Opus, codec.ALaw} {
			format := &codec.SoundFormat{Codec: name, Rate: 8000, Channels: 1}
			l := listener{
				format: format, syntax: newSoundSyntax(format, AACHeader{13, 3, 3}), sync: lipSync{rate: format.Rate},
				hear: func(sound codec.Sound) { require.LessOrEqual(t, len(sound.Data), len(payload)) },
			}
			l.sync.notePicture(0, time.Now())
			l.add(&rtp.Packet{Header: rtp.Header{Marker: true, Timestamp: timestamp}, Payload: payload}, time.Now(), senderReports{})
		}
	})
}
