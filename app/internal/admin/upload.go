package admin

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/terminal"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// DeclareDetection adds the flags that say how a recording is analysed.
func DeclareDetection(flags *pflag.FlagSet, typed *api.CameraConfig) {
	for _, setting := range config.Settings() {
		if slices.Contains([]string{"mode", "min_face", "lookahead"}, setting.Key) {
			flags.Func(strings.ReplaceAll(setting.Key, "_", "-"), setting.Help, func(text string) error { return setting.Set(typed, text) })
		}
	}
	flags.BoolFunc("no-attributes", "give each face only its track, box and score", func(text string) error {
		without, err := strconv.ParseBool(text)
		typed.Attributes = new(!without)
		return err
	})
}

// submission is a job as its flags describe it.
type submission struct {
	api.NewJob
	cluster string
}

func (s *submission) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.cluster, "cluster", api.DefaultCluster, "the `id` of the cluster that analyses it")
	flags.BoolVar(&s.TrustedOnly, "trusted-only", false, "send the video only to trusted nodes")
	flags.Func("deadline", "the `time` that the cluster may take after the upload, such as 10m", func(text string) (err error) {
		s.Within, err = api.ParseDeadline(text)
		return err
	})
}

// upload starts a job on a file, or on standard input for "-".
func (s submission) upload(ctx context.Context, client *api.Client, command *cobra.Command, path string) (api.Job, error) {
	recording, size := command.InOrStdin(), int64(-1)
	if path != "-" {
		file, err := os.Open(path) //nolint:gosec // The user named it.
		if err != nil {
			return api.Job{}, err
		}
		defer file.Close() //nolint:errcheck // It was only read.
		info, err := file.Stat()
		switch {
		case err != nil:
			return api.Job{}, err
		case info.IsDir():
			return api.Job{}, fmt.Errorf("%s is a folder; give one video file", path)
		case info.Mode().IsRegular() && info.Size() > 0:
			size = info.Size()
		}
		recording, s.Camera.Name = file, filepath.Base(path)
	}
	bar := terminal.NewBar(command.ErrOrStderr(), "Uploading", size, progressbar.OptionShowBytes(true))
	defer bar.Clear() //nolint:errcheck // A bar that cannot be drawn costs nothing.
	return client.SubmitJob(ctx, s.cluster, s.NewJob, io.TeeReader(recording, counted{bar}), size)
}

// counted moves a bar on. Unlike the bar's own Write, it cannot fail an upload.
type counted struct{ bar *progressbar.ProgressBar }

func (c counted) Write(data []byte) (int, error) {
	_ = c.bar.Add(len(data))
	return len(data), nil
}
