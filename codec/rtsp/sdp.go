package rtsp

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluenviron/gortsplib/v5/pkg/base"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

var (
	codecNames = map[string]string{"H264": codec.H264, "H265": codec.H265, "HEVC": codec.H265, "VP8": codec.VP8}

	rtpmapPattern = regexp.MustCompile(`^a=rtpmap:\s*(\d+)\s+([\w.-]{1,32})(?:/(\d{1,6}))?(?:/(\d)\b)?`)
)

// media is the little that we need of one SDP media section.
type media struct {
	video, audio  bool
	secure        bool
	payloadType   uint8
	encoding      string
	parameterSets [][]byte
	// rate and channels are zero if they are not given.
	rate, channels int
	aac            map[string]string
	kept           []string // lines that the library needs
}

// sdp is a session description, read leniently: no camera is refused over a line that we do not need.
type sdp struct {
	kept   []string
	medias []*media
}

func parseSDP(text []byte) sdp {
	var parsed sdp
	var current *media
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\r' || r == '\n' || r == 0 }) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "m="):
			current = parseMediaLine(line)
			parsed.medias = append(parsed.medias, current)
		case current != nil:
			current.read(line)
		case strings.HasPrefix(line, "a=key-mgmt:mikey "):
			parsed.kept = append(parsed.kept, line)
		case strings.HasPrefix(line, "a=control:"):
			if _, err := base.ParseURL(strings.TrimPrefix(line, "a=control:")); err == nil {
				parsed.kept = append(parsed.kept, line)
			}
		}
	}
	return parsed
}

func parseMediaLine(line string) *media {
	m := &media{
		video: strings.HasPrefix(line, "m=video"), audio: strings.HasPrefix(line, "m=audio"),
		secure: strings.Contains(line, "SAVP"), payloadType: 96, aac: map[string]string{},
	}
	if fields := strings.Fields(line); len(fields) > 3 {
		m.setPayloadType(fields[3])
	}
	return m
}

func (m *media) setPayloadType(number string) {
	if parsed, err := strconv.ParseUint(number, 10, 7); err == nil {
		m.payloadType = uint8(parsed)
	}
}

func (m *media) read(line string) {
	if match := rtpmapPattern.FindStringSubmatch(line); match != nil && codecNames[m.encoding] == "" && !m.hasSound(match[1]) {
		m.setPayloadType(match[1])
		m.encoding = strings.ToUpper(match[2])
		m.rate, _ = strconv.Atoi(match[3])
		m.channels, _ = strconv.Atoi(match[4])
	}
	for _, match := range aacPattern.FindAllStringSubmatch(line, -1) {
		m.aac[strings.ToLower(match[1])] = match[2]
	}
	m.parameterSets = append(m.parameterSets, rtpvideo.ParameterSets(line)...)
	if control, ok := strings.CutPrefix(line, "a=control:"); ok {
		m.kept = append(m.kept, "a=control:"+strings.TrimSpace(control))
	} else if m.secure && strings.HasPrefix(line, "a=key-mgmt:mikey ") {
		m.kept = append(m.kept, line)
	}
}

// plain is the description as gortsplib is given it: the same tracks in the same order, with codecs
// that it does not know, so that it finds nothing in them to refuse.
func (s sdp) plain() []byte {
	lines := append([]string{"v=0", "s=camera"}, s.kept...)
	for _, m := range s.medias {
		profile := "RTP/AVP"
		if m.secure {
			profile = "RTP/SAVP"
		}
		lines = append(lines,
			fmt.Sprintf("m=video 0 %s %d", profile, m.payloadType),
			fmt.Sprintf("a=rtpmap:%d opaque/%d", m.payloadType, rtpvideo.ClockRate))
		lines = append(lines, m.kept...)
	}
	return []byte(strings.Join(lines, "\r\n") + "\r\n")
}

// video returns the index of the first track in a codec that we take.
func (s sdp) video() (int, error) {
	err := errors.New("the camera offers no video track; check the path in its address")
	for index, m := range s.medias {
		switch {
		case codecNames[m.encoding] != "":
			return index, nil
		case m.video && m.encoding != "":
			err = fmt.Errorf("the camera sends %s video; set it to H.264 or H.265", m.encoding)
		case m.video:
			err = errors.New("the camera sends MJPEG or another old codec; set it to H.264 or H.265")
		}
	}
	return 0, err
}
