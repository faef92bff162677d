package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/internal/order"
	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/sqlite"
)

// warnAhead is how long before the disks are full that is reported.
const warnAhead = time.Hour

// Condition is the state of a disk, or the kind of a [Problem].
type Condition string

// The conditions. The last three are no one disk's.
const (
	Healthy Condition = "ok"
	Slow    Condition = "slow"
	Full    Condition = "full"
	Missing Condition = "missing"
	Failed  Condition = "failed"

	NearlyFull Condition = "filling"
	Dropping   Condition = "dropping"
	Unfit      Condition = "unfit"
)

// Problem is something that the operator should act on.
type Problem struct {
	Kind Condition
	// Subject is the name of a disk or a camera, if it is about one.
	Subject string
	Message string
}

// Status is the recorder as it is now.
type Status struct {
	Buckets   []Bucket
	Disks     []DiskStatus
	Cameras   []Holding
	Retention Retention
	// Room is the bytes that the disks can still take.
	Room     int64
	Problems []Problem
}

// DiskStatus describes a disk that is within reach, or that has recordings.
type DiskStatus struct {
	ID, Node, Name       string
	Condition            Condition
	Accepts              bool
	Used, Free, Capacity int64
	// Rate is in bytes a second.
	Rate float64
	// Deletions counts the files that it has yet to remove.
	Deletions int
}

// Holding is all that is kept of one camera. Its times are zero if none of it can be played.
type Holding struct {
	Camera      string
	First, Last time.Time
	Bytes       int64
}

type stock struct {
	// disks has the latest to be seen last.
	disks   []diskStock
	cameras []Holding
}

type diskStock struct {
	id, node, name string
	bytes          int64
	deletions      int
}

func (s stock) disk(id string) (found diskStock) {
	if i := slices.IndexFunc(s.disks, func(d diskStock) bool { return d.id == id }); i >= 0 {
		found = s.disks[i]
	}
	return found
}

func (s stock) lastDiskOf(node string) (id string, known bool) {
	for _, d := range slices.Backward(s.disks) {
		if d.node == node {
			return d.id, true
		}
	}
	return "", false
}

// moment is a time in the index, or NULL.
type moment struct{ *time.Time }

func (m moment) Scan(column any) error {
	if since, ok := column.(int64); ok {
		*m.Time = epoch.Add(time.Duration(since))
	}
	return nil
}

func (r *Recorder) takeStock() (err error) {
	r.stocktaking.Lock()
	defer r.stocktaking.Unlock()
	var now stock
	now.disks, err = sqlite.Query(r.index.db, func(d *diskStock) []any { return []any{&d.id, &d.node, &d.name, &d.bytes, &d.deletions} },
		`SELECT id, node, name, (SELECT ifnull(sum(bytes), 0) FROM totals WHERE disk = disks.id),
			(SELECT count(*) FROM files WHERE disk = disks.id AND state != 'whole' AND state != 'loose') FROM disks ORDER BY rowid`)
	if err != nil {
		return err
	}
	const ofCamera = " FROM files WHERE camera = totals.camera AND " + playable + " ORDER BY until"
	now.cameras, err = sqlite.Query(r.index.db, func(h *Holding) []any { return []any{&h.Camera, &h.Bytes, moment{&h.First}, moment{&h.Last}} },
		"SELECT camera, sum(bytes), (SELECT since"+ofCamera+" LIMIT 1), (SELECT until"+ofCamera+" DESC LIMIT 1) FROM totals GROUP BY camera")
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stock = now
	return nil
}

// Status waits for no disk. Its sizes and times are a second old at most.
func (r *Recorder) Status() Status {
	status := Status{Buckets: r.wheel.describe()}
	recording := false
	for _, track := range r.tracksOf("") {
		recording = true
		status.addTrack(track)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	status.Cameras, status.Retention = r.stock.cameras, r.retention
	for _, s := range r.stores {
		status.addStore(s, r.stock.disk(s.stat.ID), recording)
	}
	for _, held := range r.stock.disks {
		if held.bytes > 0 && !slices.ContainsFunc(status.Disks, func(d DiskStatus) bool { return d.ID == held.id }) {
			status.addStore(&store{Store: Store{Node: held.node, Name: held.name}, stat: disk.Reply{ID: held.id}, absence: errAway}, held, recording)
		}
	}
	slices.SortFunc(status.Disks, func(a, b DiskStatus) int {
		return cmp.Or(order.TrueFirst(a.Node == "", b.Node == ""), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	if recording {
		status.forecast()
	}
	slices.SortFunc(status.Problems, func(a, b Problem) int { return cmp.Compare(a.Message, b.Message) })
	return status
}

func (s *Status) report(kind Condition, subject, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{kind, subject, fmt.Sprintf(format, args...)})
}

func (s *Status) addTrack(t *Track) {
	t.wheel.Lock()
	dropping := time.Since(t.droppedAt) < troubleLasts
	t.wheel.Unlock()
	camera := t.writer.camera
	if dropping {
		s.report(Dropping, camera, "The recording of %s has a gap, because no disk takes it fast enough. Check the disks, or add a storage node.", camera)
	}
	if unfit := t.writer.unfit.Load(); unfit != nil {
		s.report(Unfit, camera, "%s is not being recorded: %v.", camera, *unfit)
	}
}

func (s *Status) addStore(from *store, held diskStock, recording bool) {
	d := DiskStatus{
		ID: from.stat.ID, Node: from.Node, Name: from.Name, Condition: Healthy, Accepts: from.Accepts, Used: held.bytes, Deletions: held.deletions,
	}
	if from.absence == nil {
		d.Free, d.Capacity, d.Rate = max(from.stat.Free, 0), from.stat.Capacity, from.rate
	}
	trouble, advice := from.absence, ""
	if trouble == nil && time.Since(from.failedAt) < troubleLasts {
		trouble = from.failure
	}
	switch {
	case errors.Is(trouble, errUnchecked):
	case errors.Is(trouble, errAway):
		d.Condition, advice = Missing, "is out of reach, so its recordings cannot be played. Bring it back, or forget it if it is gone for good"
	case errors.Is(trouble, disk.ErrMissing):
		d.Condition, advice = Missing, fmt.Sprintf("cannot be used. Put its folder or drive back (%v)", trouble)
	case errors.Is(trouble, disk.ErrFull), trouble == nil && d.Free <= Reserve:
		d.Condition, advice = Full, "is full. Delete recordings, limit their size, or add a storage node"
	case trouble != nil:
		d.Condition, advice = Failed, fmt.Sprintf("has failed: %v", trouble)
	case time.Since(from.slowAt) < troubleLasts:
		d.Condition, advice = Slow, "is slow, so video waits in memory. Use a faster one, or add a storage node"
	}
	if d.Accepts && (d.Condition == Healthy || d.Condition == Slow) {
		s.Room += max(d.Free-Reserve, 0)
	}
	if advice != "" && (recording && d.Accepts || d.Condition == Missing && d.Used > 0) {
		s.report(d.Condition, d.Name, "The disk of %s %s.", d.Name, advice)
	}
	if d.Accepts || d.Used > 0 {
		s.Disks = append(s.Disks, d)
	}
}

// forecast warns of disks that will fill before retention frees any space.
func (s *Status) forecast() {
	var rate float64
	var used int64
	for _, d := range s.Disks {
		rate, used = rate+d.Rate, used+d.Used
	}
	limited := s.Retention.MaxBytes > 0 && s.Retention.MaxBytes <= used+s.Room ||
		s.Retention.MaxAge > 0 && rate*s.Retention.MaxAge.Seconds() <= float64(used+s.Room)
	if s.Room > 0 && !limited && float64(s.Room) < rate*warnAhead.Seconds() {
		s.report(NearlyFull, "", "The disks for recordings will be full within an hour. Delete recordings, limit their size, or add a storage node.")
	}
}
