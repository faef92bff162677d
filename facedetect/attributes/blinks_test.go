package attributes

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

func TestBlinks(t *testing.T) {
	// A frame has eyes that are open (o), shut (-), half open (~), unclear (?) or not read (.). B is o with a blink.
	readings := map[rune]*facedetect.Attributes{
		'o': {EyesOpen: 0.9, Clarity: 1, Blink: true}, 'B': {EyesOpen: 0.9, Clarity: 1},
		'-': {EyesOpen: 0.1, Clarity: 1}, '~': {EyesOpen: 0.6, Clarity: 1}, '?': {EyesOpen: 0.4, Clarity: 0.3},
	}
	for name, frames := range map[string]string{
		"two blinks":          "oo-Boo---Bo",
		"a wavering reading":  "o~-~-~-~Bo~o",
		"shut from the start": "---oo",
		"kept shut":           "o" + strings.Repeat("-", 11) + "oo-B",
		"frames not read":     "o.-.Bo..o",
		"an unclear face":     "o??o",
	} {
		var blinks Blinks
		for i, frame := range frames {
			faces := []facedetect.Face{{Track: 1, Attributes: readings[frame]}, {Track: 2, Attributes: readings['o']}}
			blinks.Mark(faces, time.Duration(i)*interval)
			require.Equal(t, frame == 'B', faces[0].Attributes != nil && faces[0].Blink, "%s, frame %d", name, i)
			require.False(t, faces[1].Blink, "a node's own word is not taken")
		}
		blinks.Mark(nil, time.Minute)
		require.Empty(t, blinks.tracks)
	}
	require.True(t, readings['o'].Blink, "the attributes given are left as they were")
}
