package rtc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
	"github.com/mobilestorm/mobilestorm/codec/play"
)

// Values of profile_idc.
const (
	profileBaseline = 66
	profileMain     = 77
	profileHigh     = 100
	profileHigh444  = 244
)

// playerOf describes what a peer with these formats can decode.
func playerOf(formats []format) play.Player {
	player := play.Player{Plays: func(key play.Cue) bool { return !key.Reordered && choose(formats, key.Unit) != nil }}
	if name := preferred(formats)[0].codec; name != codec.H265 {
		player.Codec = name
	}
	return player
}

// choose picks the format in which a viewer gets the GOP that key starts, or none if it cannot play that.
func choose(formats []format, key codec.AccessUnit) *format {
	switch formats = only(formats, key.Format.Codec); {
	case len(formats) == 0:
		return nil
	case key.Format.Codec != codec.H264:
		return &formats[0]
	}

	profile, idr := rtpvideo.H264Key(key.Data)
	if !idr {
		return nil // Browsers cannot start at a recovery point.
	}
	for _, wanted := range []byte{profile, profileHigh444} {
		index := slices.IndexFunc(formats, func(f format) bool {
			return strings.HasPrefix(strings.ToLower(f.parameter("profile-level-id")), fmt.Sprintf("%02x", wanted))
		})
		if index >= 0 {
			return &formats[index]
		}
		// Browsers decode these three whichever they offer, and some offer only Baseline.
		if profile == profileBaseline || profile == profileMain || profile == profileHigh {
			return &formats[0]
		}
	}
	return nil
}
