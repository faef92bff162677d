package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) recording() *cobra.Command {
	command := func(use, short, example string, args cobra.PositionalArgs, act action) *cobra.Command {
		return o.with(&cobra.Command{Use: use, Short: short, Args: args, Example: "  mobilestorm recording " + example}, act)
	}
	return group("recording", "Record cameras, and export or delete what they recorded",
		command("status", "Show the recordings, the disks and the wheel", "status", takes(0, 0), showRecorder),
		command("on CAMERA", "Record a camera, and show the hours of disk left", "on Stage", takes(1, 1), switchRecording(true)),
		command("off CAMERA", "Stop recording a camera", "off Stage", takes(1, 1), switchRecording(false)),
		o.listRecording(), o.exportRecording(), o.deleteRecording(), o.keepRecordings(),
		command("add-node [CLUSTER] NODE", "Keep recordings on a node that runs with --storage", "add-node spare-laptop", takes(1, 2),
			changeNode(api.NodeChange{Storage: new(true)}, "Node %s now keeps recordings.")),
		command("remove-node [CLUSTER] NODE", "Give a storage node no new recordings", "remove-node spare-laptop", takes(1, 2),
			changeNode(api.NodeChange{Storage: new(false)}, "Node %s gets no new recordings, and keeps those that it has.")),
		command("forget-disk ID", "Give up a disk that will not come back, with its recordings", "forget-disk K2QV7XW4MZT3K2QV7XW4MZT3AB",
			takes(1, 1), forgetDisk),
	)
}

func showRecorder(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	recorder, err := client.Recorder(ctx)
	if err != nil {
		return err
	}
	return out.print(recorder, func(p *page) { p.recorder(recorder) })
}

func switchRecording(on bool) action {
	return func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		camera, err := client.ChangeCamera(ctx, args[0], api.CameraChange{Record: &on})
		if err != nil {
			return err
		}
		recorder, err := client.Recorder(ctx)
		if err != nil {
			return err
		}
		if !on {
			return out.say(recorder, "%s is no longer recorded.", camera.Name)
		}
		return out.say(recorder, "%s is being recorded. The disks have room for %s.", camera.Name, room(recorder))
	}
}

func forgetDisk(ctx context.Context, client *api.Client, out *printer, args []string) error {
	if err := client.ForgetDisk(ctx, args[0]); err != nil {
		return err
	}
	return out.say(removed{args[0]}, "Forgot disk %s. Any files on it stay there.", args[0])
}

// timeFlag is a flag that takes a time.
type timeFlag struct{ *time.Time }

func (m timeFlag) String() string { return clock(*m.Time) }
func (timeFlag) Type() string     { return "time" }

func (m timeFlag) Set(text string) (err error) {
	today := time.Now().Format(time.DateOnly) + " "
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		for _, whole := range []string{text, today + text} {
			if *m.Time, err = time.ParseInLocation(layout, whole, time.Local); err == nil && m.Unix() >= 0 {
				return nil
			}
		}
	}
	return errors.New(`give a time like 14:30, "2030-05-17 14:30:00" or 2030-05-17T14:30:00Z`)
}

func declareRange(command *cobra.Command) *api.Range {
	r := new(api.Range)
	command.Flags().Var(timeFlag{&r.From}, "from", "the start, in this machine's time zone unless it has its own (default: the earliest)")
	command.Flags().Var(timeFlag{&r.To}, "to", "the end (default: the latest)")
	return r
}

func (o *options) listRecording() *cobra.Command {
	command := &cobra.Command{
		Use: "list CAMERA", Short: "List the stretches of a camera that are kept", Args: takes(1, 1),
		Example: "  mobilestorm recording list Stage --from 09:00",
	}
	r := declareRange(command)
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		r.Camera = args[0]
		timeline, err := client.Timeline(ctx, *r)
		if err != nil {
			return err
		}
		return out.print(timeline, func(p *page) { p.stretches(timeline.Stretches) })
	})
}

func (o *options) exportRecording() *cobra.Command {
	command := &cobra.Command{
		Use: "export CAMERA OUT.mp4", Short: "Save a range as MP4", Args: takes(2, 2),
		Example: "  mobilestorm recording export Stage keynote.mp4 --from 14:00 --to 14:45 --style blurred",
	}
	r := declareRange(command)
	style := command.Flags().String("style", api.PlainExport, "plain, marked or blurred")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		r.Camera = args[0]
		if _, err := os.Lstat(args[1]); err == nil {
			return fmt.Errorf("%s exists already; remove it, or give another name", args[1])
		}
		// The file takes its name only when it is whole.
		file, err := renameio.NewPendingFile(args[1], renameio.WithTempDir(filepath.Dir(args[1])), renameio.WithPermissions(0o666))
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", args[1], errors.Unwrap(err))
		}
		defer file.Cleanup() //nolint:errcheck // It is in place, or of no use.
		video, err := client.Export(ctx, *r, *style)
		if err != nil {
			return err
		}
		defer video.Close()
		size, err := io.Copy(file, video)
		if err != nil {
			return fmt.Errorf("the export broke off, and %s was not written; the appliance's log may say why: %w", args[1], err)
		}
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
		return out.say(map[string]any{"file": args[1], "bytes": size}, "Wrote %s (%s).", args[1], byteSize(size))
	})
}

func (o *options) deleteRecording() *cobra.Command {
	command := &cobra.Command{
		Use: "delete CAMERA", Short: "Delete a range of a camera's recording, or all of it", Args: takes(1, 1),
		Example: "  mobilestorm recording delete Stage --from 14:00 --to 14:05\n  mobilestorm recording delete Stage --all",
	}
	r := declareRange(command)
	all := command.Flags().Bool("all", false, "delete all that is kept of the camera")
	command.MarkFlagsMutuallyExclusive("all", "from")
	command.MarkFlagsMutuallyExclusive("all", "to")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		if !*all && r.From.IsZero() && r.To.IsZero() {
			return errors.New("say what to delete, with --from and --to, or with --all")
		}
		r.Camera = args[0]
		deletion, err := client.DeleteRecording(ctx, *r)
		switch {
		case err != nil:
			return err
		case deletion.PendingFiles > 0:
			return out.say(deletion, "Deleted. Files that will leave their disks as soon as those can be reached: %d.", deletion.PendingFiles)
		default:
			return out.say(deletion, "Deleted.")
		}
	})
}

func (o *options) keepRecordings() *cobra.Command {
	command := &cobra.Command{
		Use: "keep", Short: "Limit the age or size of recordings; the oldest go first", Args: takes(0, 0),
		Example: "  mobilestorm recording keep --hours 72 --gb 500",
	}
	hours := command.Flags().Float64("hours", 0, "delete what is older; 0 sets no limit")
	gigabytes := command.Flags().Float64("gb", 0, "keep this many gigabytes at most; 0 sets no limit")
	command.MarkFlagsOneRequired("hours", "gb")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, _ []string) error {
		var change api.RecorderChange
		if command.Flags().Changed("hours") {
			change.MaxAgeHours = hours
		}
		if command.Flags().Changed("gb") {
			change.MaxGB = gigabytes
		}
		recorder, err := client.ChangeRecorder(ctx, change)
		if err != nil {
			return err
		}
		return out.say(recorder, "Recordings are kept %s.", retention(recorder))
	})
}
