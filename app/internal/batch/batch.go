// Package batch analyses uploaded recordings on a cluster, as MapReduce jobs that outlast a restart.
package batch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// maxRunning bounds the processes that read recordings.
	maxRunning = 32
	// spareDisk is left free for the store and the results.
	spareDisk = 256 << 20
)

// Host is what jobs need of their appliance.
type Host struct {
	// Dir has a folder for each job.
	Dir     string
	Version string
	Home    *pipeline.Worker
	// Gate returns the check of who may see a topology's video.
	Gate     func(cluster, topology string) func(worker, codec string) bool
	NodeName func(cluster, worker string) string
}

// Jobs are all of an appliance's batch jobs.
type Jobs struct {
	host Host
	ctx  context.Context
	stop context.CancelFunc

	mu   sync.Mutex
	jobs []*Job
}

// Open resumes the jobs that were running.
func Open(host Host) (*Jobs, error) {
	if err := os.MkdirAll(host.Dir, 0o700); err != nil {
		return nil, err
	}
	folders, err := os.ReadDir(host.Dir)
	if err != nil {
		return nil, err
	}
	s := &Jobs{host: host}
	s.ctx, s.stop = context.WithCancel(context.Background())
	for _, folder := range folders {
		if err := s.load(filepath.Join(host.Dir, folder.Name())); err != nil {
			slog.Error("a job cannot be opened, and is left as it is", "folder", folder.Name(), "error", err)
		}
	}
	slices.SortFunc(s.jobs, func(a, b *Job) int { return a.record.Submitted.Compare(b.record.Submitted) })
	for _, job := range s.jobs {
		s.start(job)
	}
	return s, nil
}

func (s *Jobs) load(dir string) error {
	job := &Job{dir: dir}
	data, err := os.ReadFile(job.path(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.Join(job.tidy(), os.Remove(dir)) // An upload that was never accepted.
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &job.record); err != nil {
		return err
	}
	if job.record.Format > recordFormat {
		return errors.New("it was written by a newer Mobile Storm")
	}
	if s.jobs = append(s.jobs, job); job.record.State != api.JobRunning {
		return job.tidy()
	}
	return nil
}

func (s *Jobs) start(job *Job) {
	var ctx context.Context
	ctx, job.stop = context.WithCancelCause(s.ctx)
	job.shares, job.stopped = map[string]int{}, make(chan struct{})
	if job.record.State == api.JobRunning {
		go job.run(ctx, s.host)
	} else {
		job.stop(nil)
		close(job.stopped)
	}
}

// All returns the jobs, oldest first.
func (s *Jobs) All() []*Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.jobs)
}

// Submit stores a recording and starts on it. The record needs its name, cluster, settings and whom to trust.
func (s *Jobs) Submit(ctx context.Context, record Record, within time.Duration, recording io.Reader) (_ *Job, err error) {
	if len(slices.DeleteFunc(s.All(), (*Job).ended)) >= maxRunning {
		return nil, api.Errorf(api.Conflict, "at most %d jobs may run at once; wait for one, or cancel it", maxRunning)
	}
	const idLength = 12
	record.ID = "job-" + strings.ToLower(rand.Text()[:idLength])
	job := &Job{dir: filepath.Join(s.host.Dir, record.ID)}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(job.dir) // What is left goes at the next start.
		}
	}()
	if err := job.receive(recording); err != nil {
		return nil, err
	}
	record.Frames, record.Codec, err = survey(ctx, job.path(videoFile))
	if _, bad := errors.AsType[fileError](err); bad {
		return nil, api.Errorf(api.Invalid, "%s", job.explain(err, record.Name))
	} else if err != nil {
		return nil, err
	}
	record.Format, record.State, record.Submitted = recordFormat, api.JobRunning, time.Now()
	if within > 0 {
		record.Deadline = record.Submitted.Add(within)
	}
	if err := record.save(job.dir); err != nil {
		return nil, err
	}
	job.record = record
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, job)
	s.start(job)
	return job, nil
}

func (j *Job) receive(recording io.Reader) error {
	if err := os.Mkdir(j.dir, 0o700); err != nil {
		return err
	}
	usage, err := disk.Usage(j.dir)
	if err != nil {
		return err
	}
	room := min(api.MaxRecording, int64(usage.Free)-spareDisk)
	file, err := os.OpenFile(j.path(videoFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(recording, room+1))
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("storing the recording: %w", err)
	}
	if size > room {
		return api.Errorf(api.Invalid, "the recording is over the %d MB that the appliance has room for", max(room, 0)>>20)
	}
	return nil
}

// Remove cancels a job and deletes all that it has.
func (s *Jobs) Remove(job *Job) error {
	job.Cancel()
	if err := os.RemoveAll(job.dir); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = slices.DeleteFunc(s.jobs, func(other *Job) bool { return other == job })
	return nil
}

// Close stops the jobs, to be resumed by the next Open.
func (s *Jobs) Close() {
	s.stop()
	for _, job := range s.All() {
		<-job.stopped
	}
}
