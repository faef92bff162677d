package audience

import (
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	// longestFrame is the most time that one frame stands for. Frames further apart have a gap between them.
	longestFrame = 2500 * time.Millisecond
	// largestDrift is how far a camera's clock may be from the wall's before it is set again.
	largestDrift = 2 * time.Second
)

// Counter counts one camera. It is for one goroutine at a time.
type Counter struct {
	source Source
	// meters has the whole picture's first.
	meters    []*meter
	presences presences
	closed    []Series

	now clock
	// lastPTS is that of the frame before, if follows says that it was analysed.
	lastPTS time.Duration
	follows bool
}

// NewCounter starts on a camera's whole picture.
func NewCounter(camera string, demo bool) *Counter {
	c := &Counter{source: Source{Camera: camera, Demo: demo}}
	c.SetZones(nil)
	return c
}

// SetZones takes valid zones with distinct names. Visits go on in those that keep their names.
func (c *Counter) SetZones(zones []Zone) {
	c.closed = c.Drain()
	before := c.meters
	c.meters = nil
	for _, zone := range append([]Zone{{Area: []float32{0, 0, 1, 1}}}, zones...) {
		if i := slices.IndexFunc(before, func(m *meter) bool { return m.Name == zone.Name }); i >= 0 {
			before[i].Zone = zone
			c.meters = append(c.meters, before[i])
		} else {
			c.meters = append(c.meters, &meter{Zone: zone, visits: map[*presence]*visit{}})
		}
	}
}

// Add takes the next frame, which stands for the time since the one before. Its faces have public track numbers.
func (c *Counter) Add(frame facedetect.Result, arrived time.Time) {
	length := frame.PTS - c.lastPTS
	follows := c.follows && length >= 0 && length <= longestFrame
	c.lastPTS, c.follows = frame.PTS, true
	// Frames arrive in bursts, so the camera's own clock is believed while it stays near the wall's.
	if c.now.wall = c.now.wall.Add(length); !follows || c.now.wall.Sub(arrived).Abs() > largestDrift {
		c.now.wall = arrived.Round(0) // A monotonic reading would stand still while a laptop sleeps.
	}
	if !follows || length == 0 {
		return
	}
	c.now.analysed += length
	who := c.presences.follow(frame.Faces, c.now)
	for _, m := range c.meters {
		m.add(frame, who, c.now, length)
	}
}

// Skip takes a frame that was not analysed.
func (c *Counter) Skip() { c.follows = false }

// InView is the number of faces in a zone over the last second that was analysed, unless that is long past.
func (c *Counter) InView(zone string, now time.Time) (faces int, known bool) {
	const stale = 15 * time.Second // A result may take ten.
	for _, m := range c.meters {
		if m.Name == zone && m.sampled && now.Sub(c.now.wall) < stale {
			return m.inView, true
		}
	}
	return 0, false
}

// Drain hands over what has been counted since the last call. Samples of one slot are to be added up.
func (c *Counter) Drain() []Series {
	drained := c.closed
	c.closed = nil
	for _, m := range c.meters {
		if len(m.samples) > 0 {
			source := c.source
			source.Zone = m.Name
			drained, m.samples = append(drained, Series{source, m.samples}), nil
		}
	}
	return drained
}
