package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// The files of a job's folder. The first two go when the job ends.
const (
	videoFile       = "recording"
	checkpointsFile = "gops.db"
	recordFile      = "job.json"
	resultsFile     = "results.jsonl"
)

// recordFormat is the version of [Record].
const recordFormat = 1

// Record is what is stored about a job.
type Record struct {
	Format int `json:"format"`
	api.Job
	Settings    facedetect.Settings `json:"settings"`
	Codec       string              `json:"codec"`
	TrustedOnly bool                `json:"trusted_only"`
}

// Job is one batch job.
type Job struct {
	dir  string
	stop context.CancelCauseFunc
	// stopped closes when it no longer runs.
	stopped chan struct{}

	mu         sync.Mutex
	record     Record
	shares     map[string]int
	assignment pipeline.Assignment
	// mapping is nil except during the map step.
	mapping *video.Map
}

var errCancelled = errors.New("the job was cancelled")

func (j *Job) path(file string) string { return filepath.Join(j.dir, file) }

// State returns the job as it now stands, and the progress of its map step.
func (j *Job) State() (record Record, progress video.Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if record = j.record; record.State == api.JobRunning {
		record.Shares, record.FramesDone = []api.JobShare{}, 0
		for node, frames := range j.shares {
			record.Shares, record.FramesDone = append(record.Shares, api.JobShare{Node: node, Frames: frames}), record.FramesDone+frames
		}
		slices.SortFunc(record.Shares, func(a, b api.JobShare) int { return cmp.Or(b.Frames-a.Frames, cmp.Compare(a.Node, b.Node)) })
	}
	if j.mapping != nil {
		progress = j.mapping.Progress()
	}
	return record, progress
}

// Running returns the job's topology while it runs, and otherwise nil.
func (j *Job) Running() *pipeline.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.mapping == nil {
		return nil
	}
	return j.mapping.Job
}

func (j *Job) ended() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.record.State != api.JobRunning
}

// Results opens the JSON lines of a job that is done.
func (j *Job) Results() (*os.File, error) { return os.Open(j.path(resultsFile)) }

// Cancel stops a running job and deletes its recording. A job that has ended stays as it is.
func (j *Job) Cancel() {
	j.stop(errCancelled)
	<-j.stopped
}

func (r Record) save(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return secretfile.Save(filepath.Join(dir, recordFile), data)
}

// end records the outcome, and only then lets go of what it would take to run again.
func (j *Job) end(state api.JobState, cause error, summary *api.JobSummary) {
	record, _ := j.State()
	record.State, record.Finished, record.Summary = state, time.Now(), summary
	if cause != nil {
		record.Error = j.explain(cause, record.Name)
	}
	if summary != nil {
		record.Frames, record.FramesDone = summary.Frames, summary.Frames
	}
	err := record.save(j.dir)
	if err == nil {
		err = j.tidy()
	}
	if err != nil {
		slog.Error("recording the end of a job failed", "job", record.ID, "error", err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.record = record
}

func (j *Job) tidy() error {
	return errors.Join(os.RemoveAll(j.path(videoFile)), os.RemoveAll(j.path(checkpointsFile)))
}

// explain names the recording as its owner did.
func (j *Job) explain(err error, name string) string {
	return strings.ReplaceAll(err.Error(), j.path(videoFile), name)
}
