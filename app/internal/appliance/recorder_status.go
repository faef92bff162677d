package appliance

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	gigabyte = 1e9
	// A limit lies between these, in hours or in gigabytes, unless it is none.
	leastLimit, mostLimit = 0.001, 1e6
)

// Recorder describes the recorder.
func (a *Appliance) Recorder() api.Recorder {
	status := a.recordings.Status()
	r := api.Recorder{
		BucketBytes: record.BucketSize, RoomBytes: status.Room,
		MaxAgeHours: status.Retention.MaxAge.Hours(), MaxGB: float64(status.Retention.MaxBytes) / gigabyte,
	}
	for _, b := range status.Buckets {
		r.Buckets = append(r.Buckets, api.Bucket{State: string(b.State), Camera: b.Camera, Bytes: b.Bytes})
	}
	for _, d := range status.Disks {
		r.Disks = append(r.Disks, api.Disk{
			ID: d.ID, Name: d.Name, Node: d.Node, State: string(d.Condition), Accepts: d.Accepts, PendingFiles: d.Deletions,
			UsedBytes: d.Used, FreeBytes: d.Free, CapacityBytes: d.Capacity, WriteMbps: math.Round(8*d.Rate/1e4) / 100,
		})
	}
	for _, problem := range status.Problems {
		r.Problems = append(r.Problems, problem.Message)
	}
	r.Recordings, r.HoursLeft = a.describeRecordings(status)
	return r
}

func (a *Appliance) describeRecordings(status record.Status) (_ []api.Recording, hoursLeft *float64) {
	recordings, mbps, recorded := map[string]api.Recording{}, map[string]float64{}, 0.0
	for _, held := range status.Cameras {
		recordings[held.Camera] = api.Recording{Camera: held.Camera, First: held.First, Last: held.Last, Bytes: held.Bytes}
	}
	for name, running := range a.cameras.all() {
		now := running.status()
		recording := recordings[name]
		recording.Camera, recording.On = name, config.IsOn(running.record.Config.Record)
		if recordings[name], mbps[name] = recording, now.InputMbps; recording.On {
			recorded += now.InputMbps
		}
	}
	// What is written also has sound and results, and may have been encoded again.
	var written float64
	for _, d := range status.Disks {
		written += 8 * d.Rate / 1e6
	}
	if recorded > 0 {
		recorded = max(recorded, written)
	}
	lasts := func(mbps float64) *float64 {
		if mbps == 0 {
			return nil
		}
		return new(rounded(8 * float64(status.Room) / (mbps * 1e6) / time.Hour.Seconds()))
	}
	for name, recording := range recordings {
		if recording.On {
			recording.HoursLeft = lasts(recorded)
		} else if mbps[name] > 0 {
			recording.HoursLeft = lasts(recorded + mbps[name])
		}
		recordings[name] = recording
	}
	return slices.SortedFunc(maps.Values(recordings), func(a, b api.Recording) int { return cmp.Compare(a.Camera, b.Camera) }), lasts(recorded)
}

// ChangeRecorder sets the retention.
func (a *Appliance) ChangeRecorder(change api.RecorderChange) (api.Recorder, error) {
	now := a.Recorder()
	setIfGiven(&now.MaxAgeHours, change.MaxAgeHours)
	setIfGiven(&now.MaxGB, change.MaxGB)
	for _, limit := range []float64{now.MaxAgeHours, now.MaxGB} {
		if limit != 0 && (limit < leastLimit || limit > mostLimit) {
			return now, api.Errorf(api.Invalid, "a limit is from %v to %.0f, or 0 for none", leastLimit, mostLimit)
		}
	}
	err := a.recordings.SetRetention(record.Retention{
		MaxAge: seconds(now.MaxAgeHours * time.Hour.Seconds()).Round(time.Millisecond), MaxBytes: int64(math.Round(now.MaxGB * gigabyte)),
	})
	return a.Recorder(), err
}

// ForgetDisk gives up a disk that will not come back.
func (a *Appliance) ForgetDisk(id string) error { return explainRecording(a.recordings.Forget(id)) }
