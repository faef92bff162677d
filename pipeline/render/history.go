package render

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

const (
	// HoldBefore and holdAfter are how long a face is masked before it is found and after it is lost.
	// A face that turns toward the camera or away can be recognised before and after it can be detected.
	HoldBefore = 400 * time.Millisecond
	holdAfter  = 500 * time.Millisecond
	// spread is how fast a held mask grows on each side, in face sizes a second, as its place gets less certain.
	spread = 0.5
	// trail is how much of a face's path its mask covers, each way, in case the box lags or leads.
	trail = 70 * time.Millisecond
	// remembered is over half a minute of results, which is more than playout ever holds back.
	remembered = 2048
	// crowd is so near the detector's limit that faces may have been left out, so the whole picture is masked.
	crowd = facedetect.MaxFaces * 3 / 4
)

// Marks are what is painted on one picture. The zero value says that it has no result.
type Marks struct {
	// Width and Height are those of the upright picture that was analysed.
	Width, Height int
	Faces         []facedetect.Face
	// Masks are where faces are or may be, before padding.
	Masks []facedetect.Box
}

// History keeps a stream's recent results, so that a picture's masks can draw on those around it.
// The zero value is ready, and it is safe for concurrent use.
type History struct {
	mu      sync.Mutex
	results []video.Result
}

// Add takes the next result in display order.
func (h *History) Add(result video.Result) {
	if result.Skipped {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	at, _ := h.find(result.PTS) // The end, unless the stream has started again.
	h.results = append(h.results[max(0, at-remembered):at], result)
}

func (h *History) find(pts time.Duration) (int, bool) {
	return slices.BinarySearchFunc(h.results, pts, func(r video.Result, pts time.Duration) int { return cmp.Compare(r.PTS, pts) })
}

// Marks returns the marks of the picture at pts. The later it is asked, up to [HoldBefore] after
// the picture's own result, the earlier a face that is about to appear is masked.
func (h *History) Marks(pts time.Duration) Marks {
	h.mu.Lock()
	defer h.mu.Unlock()
	at, found := h.find(pts)
	if !found {
		return Marks{}
	}
	now := h.results[at]
	marks := Marks{Width: now.Width, Height: now.Height, Faces: now.Faces}
	for _, face := range now.Faces {
		marks.Masks = append(marks.Masks, face.Box)
	}
	if len(now.Faces) >= crowd {
		marks.Masks = append(marks.Masks, facedetect.Box{0, 0, float32(now.Width), float32(now.Height)})
	}
	h.hold(&marks, at, -1, holdAfter)
	h.hold(&marks, at, +1, HoldBefore)
	return marks
}

// hold walks away from a picture, and masks each face that it lacks where that was nearest in time.
func (h *History) hold(marks *Marks, at, step int, limit time.Duration) {
	// own maps a track to its mask if the picture has that face, and to held once it has been met.
	const held = -1
	own := make(map[int]int, len(marks.Faces))
	for i, face := range marks.Faces {
		own[face.Track] = i
	}
	for i := at + step; i >= 0 && i < len(h.results); i += step {
		other := h.results[i]
		apart := (other.PTS - h.results[at].PTS).Abs()
		if apart > limit {
			return
		}
		for _, face := range other.Faces {
			box := scaled(face.Box, float32(marks.Width)/float32(other.Width), float32(marks.Height)/float32(other.Height))
			switch mask, met := own[face.Track]; {
			case !met, mask != held && apart <= trail && box.IoU(marks.Faces[mask].Box) == 0:
				own[face.Track] = held
				marks.Masks = append(marks.Masks, padded(box, spread*float32(apart.Seconds())))
			case mask != held && apart <= trail:
				marks.Masks[mask] = union(marks.Masks[mask], box)
			}
		}
	}
}

func scaled(b facedetect.Box, across, down float32) facedetect.Box {
	return facedetect.Box{b[0] * across, b[1] * down, b[2] * across, b[3] * down}
}

// padded adds a share of the box's size on each side.
func padded(b facedetect.Box, share float32) facedetect.Box {
	return facedetect.Box{b[0] - share*b[2], b[1] - share*b[3], b[2] * (1 + 2*share), b[3] * (1 + 2*share)}
}

func union(a, b facedetect.Box) facedetect.Box {
	x, y := min(a[0], b[0]), min(a[1], b[1])
	return facedetect.Box{x, y, max(a[0]+a[2], b[0]+b[2]) - x, max(a[1]+a[3], b[1]+b[3]) - y}
}
