package rtc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

// What a viewer is told when the video cannot be played over WebRTC.
const (
	problemBFrames = "This camera sends B-frames, which browsers cannot play live. " +
		"Turn B-frames off in its video settings, or choose the Baseline profile."
	problemNoIDR = "This camera sends no full keyframes, so a browser cannot start playing it. " +
		"Turn off intra refresh, open GOP or the smart codec in its video settings."
	problemProfile = "This browser cannot play the camera's H.264 profile. " +
		"Set the camera to the Baseline, Main or High profile, with 8 bits and 4:2:0 colour."
	problemCodec = "This browser cannot play the camera's %s video. Set the camera to H.264."
	problemH264  = "This browser cannot play H.264 video. Use another browser, or install its H.264 support."
)

// Values of profile_idc.
const (
	profileBaseline = 66
	profileMain     = 77
	profileHigh     = 100
	profileHigh444  = 244
)

// choose picks the format in which a viewer gets the GOP that key starts. It gives none if the viewer
// has no decoder for it, and a problem if a browser will not play it.
func choose(formats []format, key codec.AccessUnit) (chosen *format, problem string) {
	name := key.Format.Codec
	formats = only(formats, name)
	switch {
	case len(formats) == 0 && name == codec.H264:
		return nil, problemH264
	case len(formats) == 0 && name == codec.H265:
		return nil, fmt.Sprintf(problemCodec, "H.265")
	case len(formats) == 0:
		return nil, fmt.Sprintf(problemCodec, strings.ToUpper(name))
	case name != codec.H264:
		return &formats[0], ""
	}

	profile, idr := rtpvideo.H264Key(key.Data)
	if !idr {
		problem = problemNoIDR
	}
	for _, wanted := range []byte{profile, profileHigh444} {
		index := slices.IndexFunc(formats, func(f format) bool {
			return strings.HasPrefix(strings.ToLower(f.parameter("profile-level-id")), fmt.Sprintf("%02x", wanted))
		})
		if index >= 0 {
			return &formats[index], problem
		}
		// Browsers decode these three whichever they offer, and some offer only Baseline.
		if profile == profileBaseline || profile == profileMain || profile == profileHigh {
			return &formats[0], problem
		}
	}
	return nil, problemProfile
}
