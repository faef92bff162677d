package attributes

import (
	"maps"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	// Between these two the eyes stay as they were, so that a reading that wavers is not a run of blinks.
	shutBelow, openFrom = 0.5, 0.7
	// longestBlink is from the last frame with open eyes to the next. Any longer and they were kept shut.
	longestBlink = 700 * time.Millisecond
)

// Blinks finds blinks in a camera's results. It works on public track numbers, after the GOPs have
// been joined, so a blink that straddles two is seen whole. The zero value is ready to use.
type Blinks struct{ tracks map[int]lids }

type lids struct {
	lastOpen  time.Duration
	shutSince bool
}

// Mark takes the faces of each frame in turn, and sets Blink on those whose eyes have just reopened.
// It gives them new Attributes, and leaves the old ones as they are.
func (b *Blinks) Mark(faces []facedetect.Face, pts time.Duration) {
	if b.tracks == nil {
		b.tracks = map[int]lids{}
	}
	maps.DeleteFunc(b.tracks, func(_ int, l lids) bool { return pts-l.lastOpen > longestBlink })
	for i, face := range faces {
		if face.Attributes == nil {
			continue
		}
		marked := *face.Attributes
		marked.Blink = false
		faces[i].Attributes = &marked
		if !marked.Clear() {
			continue
		}
		before, wereOpen := b.tracks[face.Track]
		if marked.EyesOpen >= openFrom {
			marked.Blink = before.shutSince
			b.tracks[face.Track] = lids{lastOpen: pts}
		} else if marked.EyesOpen < shutBelow && wereOpen {
			b.tracks[face.Track] = lids{before.lastOpen, true}
		}
	}
}
