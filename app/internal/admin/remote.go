package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/terminal"
	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	pollInterval = 200 * time.Millisecond
	// outagePatience covers a restart of the appliance, after which the job goes on.
	outagePatience = 5 * time.Minute
	// quietWait is how long a job may wait for nodes before that is worth a line.
	quietWait     = 3 * time.Second
	removeTimeout = 10 * time.Second
)

// Remote is "analyze --server": a job that is submitted, awaited, printed and removed.
type Remote struct {
	command *cobra.Command
	options options
	request submission
}

// NewRemote adds --server to a command, with the flags that go with it.
func NewRemote(command *cobra.Command) *Remote {
	r := &Remote{command: command}
	command.Flags().StringVar(&r.options.server, "server", "", "analyse on the cluster of the appliance at this `URL`, whose operator token is in "+tokenVariable)
	command.Flags().StringVar(&r.options.ca, "ca", "", caHelp)
	r.request.declare(command.Flags())
	return r
}

// Wanted reports whether --server, or a flag that needs it, was given.
func (r *Remote) Wanted() bool {
	flags := r.command.Flags()
	return flags.Changed("server") || flags.Changed("ca") || flags.Changed("cluster") || flags.Changed("deadline") || flags.Changed("trusted-only")
}

// Analyze writes the same lines as a local run. Interrupting it cancels the job.
func (r *Remote) Analyze(ctx context.Context, path string, typed api.CameraConfig) error {
	if r.options.server == "" {
		return errors.New("--deadline, --cluster, --trusted-only and --ca need --server and the appliance's URL")
	}
	client, err := r.options.connect()
	if err != nil {
		return err
	}
	r.request.Camera = typed
	if err := r.run(ctx, client, path); err != nil {
		return harmlessError{advise(err)}
	}
	return nil
}

func (r *Remote) run(ctx context.Context, client *api.Client, path string) error {
	job, err := r.request.upload(ctx, client, r.command, path)
	if err != nil {
		return err
	}
	if job, err = r.await(ctx, client, job); err == nil && job.State == api.JobDone {
		err = r.download(ctx, client, job.ID)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf(`%w; if the appliance still has the job, "mobilestorm job results %s" prints its results`, err, job.ID)
	}

	removing, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	if err := client.RemoveJob(removing, job.ID); err != nil {
		r.tell("job %s is left on the appliance: %v", job.ID, err)
	}
	switch {
	case err != nil:
		return ctx.Err()
	case job.State != api.JobDone:
		return errors.New(cmp.Or(job.Error, "the job was cancelled on the appliance"))
	}
	if job.Error != "" {
		r.tell("warning: %s", job.Error)
	}
	if !job.Deadline.IsZero() && job.Finished.After(job.Deadline) {
		r.tell("warning: the deadline was missed; the job finished at %s", finish(job))
	}
	return nil
}

// await returns the job as it was last seen.
func (r *Remote) await(ctx context.Context, client *api.Client, job api.Job) (api.Job, error) {
	bar := terminal.NewBar(r.command.ErrOrStderr(), "Analysing", int64(job.Frames), progressbar.OptionSetPredictTime(false))
	defer bar.Clear() //nolint:errcheck // A bar that cannot be drawn costs nothing.
	told, moving := "", time.Now()
	for job.State == api.JobRunning {
		err := r.persist(ctx, func() error {
			latest, err := client.Job(ctx, job.ID)
			if err == nil {
				job = latest
			}
			return err
		})
		if err != nil {
			return job, err
		}
		if job.Waiting == "" {
			moving = time.Now()
		} else if job.Waiting != told && time.Since(moving) > quietWait {
			told = job.Waiting
			r.tell("%s", told)
		}
		if !job.PredictedFinish.IsZero() {
			bar.Describe("Analysing, until " + finish(job))
		}
		_ = bar.Set(job.FramesDone)
	}
	return job, nil
}

// download goes on from where it was cut off.
func (r *Remote) download(ctx context.Context, client *api.Client, id string) error {
	out := &delivery{to: r.command.OutOrStdout()}
	err := r.persist(ctx, func() error {
		results, err := client.JobResults(ctx, id, out.written)
		if err != nil {
			return err
		}
		defer results.Close()
		if _, err = io.Copy(out, results); out.err != nil {
			return nil // Asking again would not help.
		}
		return err
	})
	return cmp.Or(out.err, err)
}

// delivery remembers how far writing has got, and why it stopped.
type delivery struct {
	to      io.Writer
	written int64
	err     error
}

func (d *delivery) Write(data []byte) (n int, _ error) {
	n, d.err = d.to.Write(data)
	d.written += int64(n)
	return n, d.err
}

// persist pauses and makes an attempt, and repeats that for as long as the appliance may be restarting.
func (r *Remote) persist(ctx context.Context, attempt func() error) error {
	for began, first := time.Now(), true; ; first = false {
		if !wait.For(ctx, pollInterval) {
			return ctx.Err()
		}
		err := attempt()
		if _, refused := errors.AsType[*api.Error](err); err == nil || refused || ctx.Err() != nil || time.Since(began) > outagePatience {
			return err
		}
		if first {
			r.tell("%v; waiting for it to come back", err)
		}
	}
}

func (r *Remote) tell(format string, args ...any) {
	screen := r.command.ErrOrStderr()
	if terminal.Is(screen) {
		r.command.PrintErr("\r\x1b[K") // The line may have a bar on it.
	}
	r.command.PrintErrln("mobilestorm:", harmless(fmt.Sprintf(format, args...)))
}
