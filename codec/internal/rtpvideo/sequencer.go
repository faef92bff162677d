package rtpvideo

import (
	"slices"
	"time"

	"github.com/pion/rtp"
)

const (
	// window is how many packets apart two sequence numbers of one run may be (RFC 3550, A.1).
	window = 3000
	// restartAfter packets in a row from the near past are a sender that has restarted its numbering.
	restartAfter = 200
)

// arrival is a packet, in order.
type arrival struct {
	*rtp.Packet
	at time.Time
	// afterGap says that the packets just before this one will never come.
	afterGap bool
}

// sequencer puts packets in order, drops duplicates, and waits a bounded time for those that are missing.
type sequencer struct {
	patience time.Duration
	next     func(arrival)
	lost     int

	started  bool
	ssrc     uint32
	expected uint16
	early    []arrival // by sequence number
	stale    int
}

func (s *sequencer) ahead(packet *rtp.Packet) int {
	return int(int16(packet.SequenceNumber - s.expected))
}

func (s *sequencer) add(packet *rtp.Packet, now time.Time) {
	ahead := s.ahead(packet)
	restarted := !s.started || packet.SSRC != s.ssrc || ahead >= window || ahead <= -window
	if ahead < 0 && !restarted {
		if s.stale++; s.patience > 0 && s.stale < restartAfter {
			return
		}
		restarted = true
	}
	s.stale = 0
	if restarted {
		s.flush()
		s.started, s.ssrc, s.expected, ahead = true, packet.SSRC, packet.SequenceNumber, 0
	}

	place, duplicate := slices.BinarySearchFunc(s.early, ahead, func(held arrival, ahead int) int {
		return s.ahead(held.Packet) - ahead
	})
	if !duplicate {
		s.early = slices.Insert(s.early, place, arrival{Packet: packet, at: now})
	}
	s.release()
	if s.patience == 0 {
		s.flush()
	}
}

// release passes on the packets that follow without a gap.
func (s *sequencer) release() {
	ready := 0
	for ; ready < len(s.early) && s.early[ready].SequenceNumber == s.expected; ready++ {
		s.next(s.early[ready])
		s.expected++
	}
	s.early = slices.Delete(s.early, 0, ready)
}

// deadline is when the wait for the first missing packet ends.
func (s *sequencer) deadline() (deadline time.Time, waiting bool) {
	if len(s.early) == 0 {
		return time.Time{}, false
	}
	return s.early[0].at.Add(s.patience), true
}

// skipGap gives up on the first run of missing packets.
func (s *sequencer) skipGap() {
	s.lost += s.ahead(s.early[0].Packet)
	s.expected, s.early[0].afterGap = s.early[0].SequenceNumber, true
	s.release()
}

func (s *sequencer) flush() {
	for len(s.early) > 0 {
		s.skipGap()
	}
}
