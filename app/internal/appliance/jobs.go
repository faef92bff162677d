package appliance

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/batch"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	jobsFolder = "jobs"
	// placingTime is ample for Nimbus to give a new job its tasks. Until then, having none is no news.
	placingTime = 2 * time.Second
)

func (a *Appliance) openJobs() (err error) {
	a.jobs, err = batch.Open(batch.Host{
		Dir: a.path(jobsFolder), Version: a.options.Version, Home: a.home, Gate: a.gate,
		NodeName: func(cluster, worker string) string { return a.journal.of(cluster).NodeName(worker) },
	})
	if err == nil {
		a.onClose(a.jobs.Close)
	}
	return err
}

// SubmitJob stores a recording, and starts to analyse it on a cluster.
func (a *Appliance) SubmitJob(ctx context.Context, cluster string, request api.NewJob, recording io.Reader) (api.Job, error) {
	if _, err := a.findCluster(cluster); err != nil {
		return api.Job{}, err
	}
	record := batch.Record{Settings: config.Detection(request.Camera), TrustedOnly: request.TrustedOnly}
	record.Cluster, record.Name = cluster, cmp.Or(canonical(request.Camera.Name), "recording")
	if err := errors.Join(checkFileName(record.Name), record.Settings.Validate()); err != nil {
		return api.Job{}, invalid(err)
	}
	job, err := a.jobs.Submit(ctx, record, request.Within, recording)
	if err != nil {
		return api.Job{}, err
	}
	a.submitJobs()
	record, _ = job.State()
	return a.Job(record.ID)
}

// submitJobs has the store hold a topology for exactly the jobs that run here. What fails is tried again later.
func (a *Appliance) submitJobs() {
	a.submitting.Lock()
	defer a.submitting.Unlock()
	ctx, cancel := context.WithTimeout(a.ctx, storeTimeout)
	defer cancel()
	view, running := a.view(), map[string]bool{}
	var errs []error
	for _, job := range a.jobs.All() {
		record, _ := job.State()
		if running[record.ID] = record.State == api.JobRunning; running[record.ID] && view.Any(record.ID) == nil {
			topology, err := video.Topology(record.ID, 0)
			errs = append(errs, err, a.directory.Submit(ctx, record.Cluster,
				nimbus.Submission{Topology: topology, Home: a.id, Site: a.self().Site, Batch: true, Private: record.TrustedOnly}))
		}
	}
	for _, cluster := range view.Clusters {
		for _, topology := range cluster.Jobs {
			if topology.Home == a.id && !running[topology.Name] {
				errs = append(errs, a.directory.Stop(ctx, topology))
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		slog.Debug("telling the store about jobs failed; trying again", "error", err)
	}
}

func (a *Appliance) reconcileJobs() {
	a.reassigning.Lock()
	defer a.reassigning.Unlock()
	for _, job := range a.jobs.All() {
		record, _ := job.State()
		if topology := a.view().Any(record.ID); topology != nil {
			job.Reassign(topology.Assignment())
		}
	}
}

// Jobs lists this appliance's jobs, oldest first.
func (a *Appliance) Jobs() []api.Job {
	var records []batch.Record
	takes := map[string]time.Duration{}
	for _, job := range a.jobs.All() {
		record, progress := job.State()
		records, takes[record.ID] = append(records, record), progress.Takes
	}
	jobs := make([]api.Job, len(records))
	for i, record := range records {
		if jobs[i] = record.Job; record.State != api.JobRunning {
			continue
		}
		if jobs[i].Waiting = a.whyWaiting(record); jobs[i].Waiting == "" && takes[record.ID] > 0 {
			jobs[i].PredictedFinish = time.Now().Add(takes[record.ID] + wait(record, records, takes))
		}
	}
	return jobs
}

// whyWaiting is empty for a job that is getting on.
func (a *Appliance) whyWaiting(job batch.Record) string {
	switch topology := a.view().Any(job.ID); {
	case topology != nil && topology.Paused:
		return "Its topology is paused. Resume that to let it go on."
	case (topology == nil || len(topology.Placement.Slots[video.Decoder]) == 0) && time.Since(job.Submitted) > placingTime:
		return "No node that can take it is being given work. Add a node, or raise the cluster's size."
	case a.camerasAreStrained(job.Cluster):
		return "The cameras come first, and need all of the nodes. Add a node, or raise the cluster's size."
	default:
		return ""
	}
}

// wait is the time that other jobs will have the nodes for before this one ends. Under least laxity first,
// another runs until it is done or has as much time to spare as this one will have at its end.
func wait(job batch.Record, all []batch.Record, takes map[string]time.Duration) (wait time.Duration) {
	for _, other := range all {
		if other.ID != job.ID && other.Cluster == job.Cluster {
			wait += max(takes[other.ID]-max(other.Due().Sub(job.Due()), 0), 0)
		}
	}
	return wait
}

func noJob(id string) error {
	return api.Errorf(api.NotFound, "there is no job %q on this appliance", id)
}

// Job describes one job.
func (a *Appliance) Job(id string) (api.Job, error) {
	jobs := a.Jobs()
	if i := slices.IndexFunc(jobs, func(job api.Job) bool { return job.ID == id }); i >= 0 {
		return jobs[i], nil
	}
	return api.Job{}, noJob(id)
}

func (a *Appliance) findJob(id string) (*batch.Job, batch.Record, error) {
	for _, job := range a.jobs.All() {
		if record, _ := job.State(); record.ID == id {
			return job, record, nil
		}
	}
	return nil, batch.Record{}, noJob(id)
}

// CancelJob stops a job and deletes its recording. One that has ended stays as it is.
func (a *Appliance) CancelJob(id string) (api.Job, error) {
	job, _, err := a.findJob(id)
	if err != nil {
		return api.Job{}, err
	}
	job.Cancel()
	return a.Job(id)
}

// RemoveJob cancels a job, and deletes it with its results.
func (a *Appliance) RemoveJob(id string) error {
	job, _, err := a.findJob(id)
	if err != nil {
		return err
	}
	return a.jobs.Remove(job)
}

// JobResults opens the JSON lines of a job that is done.
func (a *Appliance) JobResults(id string) (io.ReadSeekCloser, error) {
	job, record, err := a.findJob(id)
	if err != nil {
		return nil, err
	}
	if record.State != api.JobDone {
		return nil, api.Errorf(api.Conflict, "job %q is %s, and has no results", id, record.State)
	}
	return job.Results()
}
