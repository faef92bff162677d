// Package rtpvideo turns RTP packets into access units and back, for RTSP and WebRTC alike.
package rtpvideo

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

// queueLength holds about 10 MB of video between the network and the goroutine that runs the stream.
const queueLength = 8192

// Track describes the video that a Feed receives.
type Track struct {
	// Codec is codec.H264, codec.H265 or codec.VP8.
	Codec string
	// ParameterSets came out of band. Junk among them is ignored.
	ParameterSets [][]byte
	// Patience is how long to wait for a missing packet. Zero says that the transport keeps order.
	Patience time.Duration
	// RequestKey asks for a key unit, where the sender can be asked. Only WebRTC senders can, and
	// their marker bits are trusted from the start.
	RequestKey func()
	// Source names the sender in the log.
	Source string
}

// Feed carries one connection's packets from the network to a codec.Stream.
type Feed struct {
	track   Track
	packets chan *rtp.Packet
	endOnce sync.Once
	ended   chan struct{}
	reason  error
}

// NewFeed makes a Feed that queues packets until its Stream runs.
func NewFeed(track Track) *Feed {
	return &Feed{track: track, packets: make(chan *rtp.Packet, queueLength), ended: make(chan struct{})}
}

// Push hands over a packet. When the queue is full an ordered transport is made to wait. Any other
// may share its socket between cameras, so its packet is dropped.
func (f *Feed) Push(packet *rtp.Packet) {
	select {
	case f.packets <- packet:
		return
	default:
	}
	if f.track.Patience == 0 {
		select {
		case f.packets <- packet:
		case <-f.ended:
		}
	}
}

// End says why the connection is over. What was pushed is still delivered. The first reason counts.
func (f *Feed) End(reason error) {
	f.endOnce.Do(func() {
		f.reason = reason
		close(f.ended)
	})
}

// Stream is a codec.Stream that may be run once.
func (f *Feed) Stream(ctx context.Context, deliver func(codec.AccessUnit)) error {
	assembler := newAssembler(f.track, deliver)
	order := sequencer{patience: f.track.Patience, next: assembler.add}
	report := time.NewTicker(time.Second)
	defer report.Stop()
	reportLoss := func() {
		if order.lost+assembler.dropped > 0 {
			slog.Warn("video was lost on its way from the camera; check its network, or use RTSP over TCP",
				"source", f.track.Source, "packets", order.lost, "pictures", assembler.dropped)
			order.lost, assembler.dropped = 0, 0
		}
	}

	for ended, over := f.ended, (<-chan time.Time)(nil); ; {
		var overdue <-chan time.Time
		if deadline, waiting := order.deadline(); waiting && len(f.packets) == 0 {
			overdue = time.After(time.Until(deadline))
		}
		select {
		case packet := <-f.packets:
			order.add(packet, time.Now())
		case <-overdue:
			order.skipGap()
		case <-report.C:
			reportLoss()
		case <-ended:
			// A goodbye over TCP can overtake the last datagrams.
			ended, over = nil, time.After(f.track.Patience)
		case now := <-over:
			for range len(f.packets) {
				order.add(<-f.packets, now)
			}
			order.flush()
			assembler.flush()
			reportLoss()
			return f.reason
		case <-ctx.Done():
			f.End(ctx.Err())
			return context.Cause(ctx)
		}
	}
}
