package api

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// Recorder is an appliance's recorder as it is now.
type Recorder struct {
	// Buckets keep their places on the wheel.
	Buckets     []Bucket `json:"buckets"`
	BucketBytes int      `json:"bucket_bytes"`
	Disks       []Disk   `json:"disks"`
	// Recordings has each camera that lives on this appliance, or that it has recorded.
	Recordings []Recording `json:"recordings"`
	// MaxAgeHours and MaxGB are the retention. Zero sets no limit.
	MaxAgeHours float64 `json:"max_age_hours"`
	MaxGB       float64 `json:"max_gb"`
	// RoomBytes is what the disks can still take.
	RoomBytes int64 `json:"room_bytes"`
	// HoursLeft is how long that lasts, and null while no video is coming in to be recorded.
	HoursLeft *float64 `json:"hours_left"`
	Problems  []string `json:"problems"`
}

// RecorderChange is a PATCH of the recorder.
type RecorderChange struct {
	MaxAgeHours *float64 `json:"max_age_hours,omitempty"`
	MaxGB       *float64 `json:"max_gb,omitempty"`
}

// Bucket is "idle", "filling", "waiting" or "dumping".
type Bucket struct {
	State  string `json:"state"`
	Camera string `json:"camera,omitempty"`
	Bytes  int    `json:"bytes"`
}

// Disk is the appliance's own, or a storage node's.
type Disk struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Node is empty for the appliance's own.
	Node string `json:"node,omitempty"`
	// State is "ok", "slow", "full", "missing" or "failed".
	State string `json:"state"`
	// Accepts says whether it is given new recordings.
	Accepts       bool    `json:"accepts"`
	UsedBytes     int64   `json:"used_bytes"`
	FreeBytes     int64   `json:"free_bytes"`
	CapacityBytes int64   `json:"capacity_bytes"`
	WriteMbps     float64 `json:"write_mbps"`
	// PendingFiles have been deleted, and are yet to leave it.
	PendingFiles int `json:"pending_files"`
}

// Recording is what is kept of one camera.
type Recording struct {
	Camera string    `json:"camera"`
	On     bool      `json:"on"`
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	Bytes  int64     `json:"bytes"`
	// HoursLeft is the recorder's if this camera were on too, and null until it sends video.
	HoursLeft *float64 `json:"hours_left"`
}

// Timeline says what was recorded between two times.
type Timeline struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Stretches are in order, with gaps between them.
	Stretches []Stretch `json:"stretches"`
	// Faces has the most in one picture for each of its equal steps, and null where none was analysed.
	Faces []*int `json:"faces"`
}

// Stretch is video without a gap.
type Stretch struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Away says that its disk is out of reach.
	Away bool `json:"away"`
}

// Deletion is the reply to one.
type Deletion struct {
	// PendingFiles cannot be played any more, and leave their disks as soon as they can.
	PendingFiles int `json:"pending_files"`
}

// The styles of an export.
const (
	PlainExport   = "plain"
	MarkedExport  = "marked"
	BlurredExport = "blurred"
)

// Range is part of a camera's recording. A zero time leaves that end open.
type Range struct {
	Camera   string
	From, To time.Time
}

// Query is the range's ends as a request has them.
func (r Range) Query() url.Values {
	query := url.Values{}
	for key, end := range map[string]time.Time{"from": r.From, "to": r.To} {
		if !end.IsZero() {
			query.Set(key, end.Format(time.RFC3339Nano))
		}
	}
	return query
}

// ParseRange reads a query that may also have the other keys. It lets nothing pass that it does not
// understand, since a deletion with a mistyped end would take everything.
func ParseRange(camera, rawQuery string, others ...string) (Range, error) {
	r := Range{Camera: camera}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return r, Errorf(Invalid, "the query is malformed: %v", err)
	}
	ends := map[string]*time.Time{"from": &r.From, "to": &r.To}
	for key, values := range query {
		switch end := ends[key]; {
		case len(values) > 1:
			return r, Errorf(Invalid, "%q is given twice", key)
		case end != nil:
			// A time zone's plus sign that was not escaped arrives as a space.
			if *end, err = time.Parse(time.RFC3339, strings.ReplaceAll(values[0], " ", "+")); err != nil || end.Unix() < 0 {
				return r, Errorf(Invalid, "%q must be a time like 2030-05-17T14:30:00Z, not %q", key, values[0])
			}
		case !slices.Contains(others, key):
			return r, Errorf(Invalid, "unknown key %q; the keys are %s", key, strings.Join(append([]string{"from", "to"}, others...), ", "))
		}
	}
	if !r.To.IsZero() && !r.To.After(r.From) {
		return r, Errorf(Invalid, `"to" must be later than "from"`)
	}
	return r, nil
}
