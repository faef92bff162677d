package rtsp

import (
	"testing"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/sdpunmarshaler"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func FuzzSDP(f *testing.F) {
	f.Add([]byte(cameratest.UntidySDP("H264", "sprop-parameter-sets=!!,Z0IAHg==,aM4=,")))
	f.Fuzz(func(t *testing.T, text []byte) {
		parsed := parseSDP(text)
		if _, err := parsed.video(); err != nil {
			return
		}
		plain, err := sdpunmarshaler.Unmarshal(parsed.plain())
		require.NoError(t, err)
		var session description.Session
		if session.Unmarshal2(plain) != nil {
			require.Contains(t, string(text), "key-mgmt", "only a broken encryption key may be refused")
			return
		}
		require.Len(t, session.Medias, len(parsed.medias))
	})
}
