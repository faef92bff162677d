package rtc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

var codecNames = map[string]string{"H264": codec.H264, "H265": codec.H265, "VP8": codec.VP8}

// linePattern finds the lines that look like SDP. No peer is refused over the others.
var linePattern = regexp.MustCompile(`(?m)^[a-z]=[^\r\n]*`)

// format is one way in which a peer can send or receive video.
type format struct {
	codec string
	webrtc.RTPCodecParameters
}

// offer is what a peer proposes.
type offer struct {
	text        string
	formats     []format // those that we can use, in the peer's order
	dataChannel bool
	sound       bool // whether it has a track that can take Opus
}

func badOffer(reason any) error { return fmt.Errorf("%w: %v", ErrBadOffer, reason) }

// parseOffer reads an offer whose video must not have the direction that is ours.
func parseOffer(text string, ours sdp.Direction) (offer, error) {
	var description sdp.SessionDescription
	text = strings.Join(linePattern.FindAllString(text, -1), "\r\n") + "\r\n"
	if err := description.UnmarshalString(text); err != nil || !strings.HasPrefix(text, "v=") {
		return offer{}, badOffer("it is not valid SDP")
	}
	parsed := offer{text: text}
	var videos []*sdp.MediaDescription
	for _, media := range description.MediaDescriptions {
		parsed.dataChannel = parsed.dataChannel || media.MediaName.Media == "application"
		parsed.sound = parsed.sound || media.MediaName.Media == "audio" && takesOpus(media)
		if media.MediaName.Media == "video" {
			videos = append(videos, media)
		}
	}
	if len(videos) != 1 {
		return offer{}, badOffer(fmt.Sprintf("it must have one video track, and has %d", len(videos)))
	}
	for _, direction := range []sdp.Direction{ours, sdp.DirectionInactive} {
		if _, found := videos[0].Attribute(direction.String()); found {
			return offer{}, badOffer(fmt.Sprintf("its video is %s; publish with WHIP and watch with WHEP", direction))
		}
	}
	// Mode 0 of H.264 cannot split a picture's slice over several packets (RFC 6184, 6.2). We cannot send
	// in it, and receive in it only from a peer that has nothing else.
	known := knownFormats(videos[0])
	parsed.formats = slices.DeleteFunc(slices.Clone(known), func(f format) bool {
		return f.codec == codec.H264 && f.parameter("packetization-mode") != "1"
	})
	if len(parsed.formats) == 0 && ours == sdp.DirectionRecvOnly {
		parsed.formats = known
	}
	if len(parsed.formats) == 0 {
		return offer{}, badOffer("it has none of H.264, H.265 and VP8")
	}
	return parsed, nil
}

func takesOpus(audio *sdp.MediaDescription) bool {
	return slices.ContainsFunc(audio.Attributes, func(a sdp.Attribute) bool {
		return a.Key == "rtpmap" && strings.Contains(strings.ToLower(a.Value), " opus/")
	}) && !slices.ContainsFunc(audio.Attributes, func(a sdp.Attribute) bool {
		return a.Key == sdp.AttrKeySendOnly || a.Key == sdp.AttrKeyInactive
	})
}

func knownFormats(video *sdp.MediaDescription) (formats []format) {
	alone := sdp.SessionDescription{MediaDescriptions: []*sdp.MediaDescription{video}}
	for _, number := range video.MediaName.Formats {
		payloadType, err := strconv.ParseUint(number, 10, 7)
		if err != nil {
			continue
		}
		offered, err := alone.GetCodecForPayloadType(uint8(payloadType))
		if err != nil {
			continue
		}
		f := format{codecNames[strings.ToUpper(offered.Name)], webrtc.RTPCodecParameters{
			PayloadType: webrtc.PayloadType(payloadType),
			RTPCodecCapability: webrtc.RTPCodecCapability{
				MimeType: "video/" + offered.Name, ClockRate: rtpvideo.ClockRate, SDPFmtpLine: offered.Fmtp,
			},
		}}
		if f.codec != "" {
			formats = append(formats, f)
		}
	}
	return formats
}

func (f format) parameter(name string) string {
	for parameter := range strings.SplitSeq(f.SDPFmtpLine, ";") {
		if value, found := strings.CutPrefix(strings.TrimSpace(parameter), name+"="); found {
			return value
		}
	}
	return ""
}

// only returns the formats of one codec.
func only(formats []format, codecName string) []format {
	return slices.DeleteFunc(slices.Clone(formats), func(f format) bool { return f.codec != codecName })
}
