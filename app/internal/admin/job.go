package admin

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) job() *cobra.Command {
	return group("job", "Analyse recordings on a cluster",
		o.submitJob(),
		o.with(&cobra.Command{
			Use: "list", Short: "List the appliance's jobs", Args: takes(0, 0),
			Example: "  mobilestorm job list",
		}, listJobs),
		o.with(&cobra.Command{
			Use: "show JOB", Short: "Show a job's progress, predicted finish, shares and summary", Args: takes(1, 1),
			Example: "  mobilestorm job show job-k2qv7xw4mzt3",
		}, showJob),
		o.with(&cobra.Command{
			Use: "results JOB", Short: "Print a finished job's JSON line for each frame", Args: takes(1, 1),
			Example: "  mobilestorm job results job-k2qv7xw4mzt3 > faces.jsonl",
		}, printJobResults),
		o.with(&cobra.Command{
			Use: "cancel JOB", Short: "Stop a job, and delete its recording", Args: takes(1, 1),
			Example: "  mobilestorm job cancel job-k2qv7xw4mzt3",
		}, cancelJob),
		o.with(&cobra.Command{
			Use: "remove JOB", Short: "Delete a job and its results", Args: takes(1, 1),
			Example: "  mobilestorm job remove job-k2qv7xw4mzt3",
		}, removeJob),
	)
}

func (o *options) submitJob() *cobra.Command {
	command := &cobra.Command{
		Use: "submit FILE", Short: `Upload a recording and leave it running; "analyze --server" waits for the results`, Args: takes(1, 1),
		Example: "  mobilestorm job submit talk.mp4 --deadline 10m",
	}
	var request submission
	request.declare(command.Flags())
	DeclareDetection(command.Flags(), &request.Camera)
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		job, err := request.upload(ctx, client, command, args[0])
		if err != nil {
			return err
		}
		return out.say(job, "Started job %s, of %d frames.", job.ID, job.Frames)
	})
}

func listJobs(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	jobs, err := client.Jobs(ctx)
	if err != nil {
		return err
	}
	return out.print(jobs, func(p *page) { p.jobs(jobs) })
}

func showJob(ctx context.Context, client *api.Client, out *printer, args []string) error {
	job, err := client.Job(ctx, args[0])
	if err != nil {
		return err
	}
	return out.print(job, func(p *page) { p.job(job) })
}

func printJobResults(ctx context.Context, client *api.Client, out *printer, args []string) error {
	results, err := client.JobResults(ctx, args[0], 0)
	if err != nil {
		return err
	}
	defer results.Close()
	_, err = io.Copy(out.writer, results)
	return err
}

func cancelJob(ctx context.Context, client *api.Client, out *printer, args []string) error {
	job, err := client.CancelJob(ctx, args[0])
	if err != nil {
		return err
	}
	return out.say(job, "Job %s is %s.", job.ID, job.State)
}

func removeJob(ctx context.Context, client *api.Client, out *printer, args []string) error {
	if err := client.RemoveJob(ctx, args[0]); err != nil {
		return err
	}
	return out.say(removed{args[0]}, "Removed job %s.", args[0])
}
