package facedetect

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestValidateNamesTheSettingThatIsWrong(t *testing.T) {
	for _, settings := range everySetting {
		require.NoError(t, settings.Validate())
	}
	for want, settings := range map[string]Settings{
		`mode "" is`:       {},
		"min_face 4 is":    {Mode: Video, MinFace: 4},
		"min_face 0.001":   {Mode: Video, MinFace: 0.001},
		"min_face NaN":     {Mode: Video, MinFace: math.NaN()},
		"lookahead -1s is": {Mode: Video, Lookahead: -time.Second},
		"lookahead 1m0s":   {Mode: Video, Lookahead: time.Minute},
	} {
		require.ErrorContains(t, settings.Validate(), want)
	}
}
