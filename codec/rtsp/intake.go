package rtsp

import (
	"github.com/pion/rtcp"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

// intake is where one track's packets go.
type intake struct {
	// index is the track's place in the description.
	index       int
	payloadType uint8
	push        func(*rtp.Packet)
	report      func(*rtcp.SenderReport)
}

// datagram takes a packet that gortsplib has not looked at.
func (i *intake) datagram(packet *rtp.Packet) {
	if packet.PayloadType == i.payloadType {
		i.push(packet)
	}
}

func (i *intake) control(packet rtcp.Packet) {
	if report, ok := packet.(*rtcp.SenderReport); ok {
		i.report(report)
	}
}

// feed makes the Feed for a description that has video. The intakes are the video's, and then the
// sound's if there is any that we take.
func (s sdp) feed(source string, udp bool) (*rtpvideo.Feed, []*intake) {
	videoIndex, _ := s.video()
	video := s.medias[videoIndex]
	track := rtpvideo.Track{Codec: codecNames[video.encoding], ParameterSets: video.parameterSets, Source: source}
	if udp {
		track.Patience = udpPatience
	}
	soundIndex, format := s.sound()
	if format != nil {
		track.Sound, track.AAC = format, s.medias[soundIndex].aacHeader()
	}
	feed := rtpvideo.NewFeed(track)
	intakes := []*intake{{videoIndex, video.payloadType, feed.Push, feed.ReportVideo}}
	if format != nil {
		intakes = append(intakes, &intake{soundIndex, s.medias[soundIndex].payloadType, feed.PushSound, feed.ReportSound})
	}
	return feed, intakes
}
