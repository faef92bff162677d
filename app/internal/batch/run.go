package batch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/google/renameio/v2"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// noDeadline puts jobs without one after all others, in the order that they came.
const noDeadline = 365 * 24 * time.Hour

// Due is the job's deadline, or else a time that orders it among the jobs without one.
func (r Record) Due() time.Time { return cmp.Or(r.Deadline, r.Submitted.Add(noDeadline)) }

// run is one go at a job: from its start or a restart, to its end or the appliance's.
type run struct {
	*Job
	host  Host
	store *checkpoints
	// kept holds the GOPs that have results. Job.mu guards it and unsaved.
	kept    map[uint64]bool
	unsaved []checkpoint
}

func (j *Job) run(ctx context.Context, host Host) {
	defer close(j.stopped)
	r := &run{Job: j, host: host, kept: map[uint64]bool{}}
	summary, err := r.mapAndReduce(ctx)
	switch {
	case summary != nil:
		j.end(api.JobDone, err, summary)
	case errors.Is(context.Cause(ctx), errCancelled):
		j.end(api.JobCancelled, nil, nil)
	case ctx.Err() == nil:
		j.end(api.JobFailed, err, nil)
	}
}

// mapAndReduce returns both a summary and an error for a recording that breaks off.
func (r *run) mapAndReduce(ctx context.Context) (_ *api.JobSummary, err error) {
	if r.store, err = openCheckpoints(r.path(checkpointsFile), r.host.Version); err != nil {
		return nil, err
	}
	defer r.store.db.Close() //nolint:errcheck // Every write has been synced.
	if err := r.store.each(r.count); err != nil {
		return nil, err
	}
	const mostReadings = 5
	for range mostReadings {
		if err = r.mapOnce(ctx); !errors.Is(err, video.ErrTooLongToReplay) {
			break
		}
	}
	if _, brokeOff := errors.AsType[fileError](err); err != nil && !brokeOff {
		return nil, err
	}
	summary, failure := r.reduce()
	return summary, cmp.Or(failure, err)
}

func (r *run) count(gop checkpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept[gop.GOP] = true
	r.shares[gop.Node] += len(gop.Results)
}

func (r *run) has(gop uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.kept[gop]
}

func (r *run) mapOnce(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	source, err := openReader(ctx, r.path(videoFile))
	if err != nil {
		return err
	}
	defer source.close()
	mapping, err := r.startMap(ctx, source)
	if err != nil {
		return err
	}
	defer r.setMapping(nil)

	ended := make(chan error)
	go func() { ended <- mapping.Wait() }()
	ticker := time.NewTicker(saveInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			return cmp.Or(r.save(), err)
		case <-ticker.C:
			if err := r.save(); err != nil {
				stop(err)
			}
		}
	}
}

func (r *run) startMap(ctx context.Context, source video.Source) (*video.Map, error) {
	record, _ := r.State()
	topology, err := video.Topology(record.ID, 0)
	if err != nil {
		return nil, err
	}
	mapping, err := video.StartMap(ctx, r.host.Home, topology, pipeline.Assignment{}, video.Recording{
		Source: source, Units: record.Frames, Settings: record.Settings, Deadline: record.Due(),
		Allows: r.host.Gate(record.Cluster, record.ID), Has: r.has,
		Keep: func(mapped video.Mapped) error {
			gop := checkpoint{mapped.GOP, r.host.NodeName(record.Cluster, mapped.Worker), mapped.Results}
			r.count(gop)
			r.mu.Lock()
			defer r.mu.Unlock()
			r.unsaved = append(r.unsaved, gop)
			return nil
		},
	})
	if err == nil {
		r.setMapping(mapping)
	}
	return mapping, err
}

func (j *Job) setMapping(mapping *video.Map) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.mapping = mapping; mapping != nil {
		mapping.Reassign(j.assignment)
	}
}

// Reassign moves the job's tasks.
func (j *Job) Reassign(assignment pipeline.Assignment) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.mapping != nil && !reflect.DeepEqual(assignment, j.assignment) {
		j.mapping.Reassign(assignment)
	}
	j.assignment = assignment
}

func (r *run) save() error {
	r.mu.Lock()
	unsaved := r.unsaved
	r.unsaved = nil
	r.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}
	return r.store.save(unsaved)
}

// reduce writes the results that "analyze" would have, and sums them up.
func (r *run) reduce() (*api.JobSummary, error) {
	file, err := renameio.NewPendingFile(r.path(resultsFile), renameio.WithPermissions(0o600), renameio.WithTempDir(r.dir))
	if err != nil {
		return nil, err
	}
	defer file.Cleanup() //nolint:errcheck // It has nothing to do once the file is in place.
	out := bufio.NewWriter(file)
	var total tally
	video.Reduce(
		func(yield func([]facedetect.Result) bool) {
			err = r.store.each(func(gop checkpoint) { yield(gop.Results) })
		},
		func(result video.Result) {
			total.add(result)
			_, _ = out.Write(result.Line()) // Flush reports it.
		})
	if total.Frames == 0 && err == nil {
		err = fileError(r.path(videoFile) + " has no video that can be decoded")
	}
	if err = cmp.Or(err, out.Flush()); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return nil, err
	}
	return &total.JobSummary, nil
}

type tally struct {
	api.JobSummary
	faces int
}

func (t *tally) add(result video.Result) {
	t.Frames, t.Seconds, t.faces = t.Frames+1, result.Time, t.faces+len(result.Faces)
	t.MeanFaces = float64(t.faces) / float64(t.Frames)
	t.FramesWithFaces += min(len(result.Faces), 1)
	if len(result.Faces) > t.PeakFaces {
		t.PeakFaces, t.PeakTime = len(result.Faces), result.Time
	}
	for _, face := range result.Faces {
		t.Tracks = max(t.Tracks, face.Track) // They are numbered from 1, with no gaps.
	}
}
