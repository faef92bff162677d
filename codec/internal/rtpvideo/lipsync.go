package rtpvideo

import (
	"slices"
	"time"

	"github.com/pion/rtcp"
)

const (
	// sightings is how many packets the offset is judged from, when it must be judged by arrival.
	sightings = 31
	// reportsWithin is how far sender reports may differ from arrival and still be believed.
	// Some cameras give each track's reports a wall clock of its own.
	reportsWithin = 1500 * time.Millisecond
	// slack is how wrong the offset may get before it is put right, which makes a small gap in the sound.
	slack = 30 * time.Millisecond
)

// senderReports tie each track's RTP clock to the sender's wall clock (RFC 3550, section 6.4.1).
type senderReports struct{ video, sound *rtcp.SenderReport }

// lipSync finds the offset from the sound's RTP clock to the pictures'. It takes the sender's word
// if that is believable, and otherwise takes what arrives together to belong together.
type lipSync struct {
	rate     int
	sound    counter
	pictures *counter

	// Of the latest picture.
	dts     time.Duration
	arrived time.Time

	seen   []time.Duration
	offset time.Duration
}

func (s *lipSync) notePicture(dts time.Duration, now time.Time) { s.dts, s.arrived = dts, now }

func (s *lipSync) ready() bool { return !s.arrived.IsZero() }

// place returns when a packet of this length starts.
func (s *lipSync) place(timestamp uint32, length time.Duration, now time.Time, reports senderReports) time.Duration {
	start := duration(s.sound.advance(timestamp), s.rate)
	s.seen = append(s.seen[max(0, len(s.seen)-sightings+1):], s.dts+now.Sub(s.arrived)-start-length)
	offset := slices.Sorted(slices.Values(s.seen))[len(s.seen)/2]

	if video, sound := reports.video, reports.sound; video != nil && sound != nil {
		const ntpRate = 1 << 16 // Without its lowest 16 bits, NTP time counts these.
		between := duration(int64(sound.NTPTime-video.NTPTime)>>16, ntpRate)
		reported := duration(s.pictures.at(video.RTPTime), ClockRate) + between - duration(s.sound.at(sound.RTPTime), s.rate)
		if (reported - offset).Abs() <= reportsWithin {
			offset = reported
		}
	}
	if len(s.seen) == 1 || (offset-s.offset).Abs() > slack {
		s.offset = offset
	}
	return start + s.offset
}
