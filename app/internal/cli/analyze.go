package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/admin"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/terminal"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func analyzeCommand() *cobra.Command {
	var typed api.CameraConfig
	var job analysis
	var remote *admin.Remote
	var blur string
	command := &cobra.Command{
		Use:   "analyze FILE",
		Short: "Find the faces in a video or photo, and write a JSON line for each frame",
		Example: `  mobilestorm analyze talk.mp4 > faces.jsonl
  mobilestorm analyze --min-face 2% crowd.mkv
  mobilestorm analyze --blur public.mp4 talk.mp4
  mobilestorm analyze --server http://127.0.0.1:8080 --deadline 10m talk.mp4 > faces.jsonl
  ffmpeg -i talk.mp4 -c copy -f matroska - | mobilestorm analyze -`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			job.path, job.settings, job.results = args[0], config.Detection(typed), os.Stdout
			if err := errors.Join(job.settings.Validate(), checkExecutors(job.executors, 1)); err != nil {
				return err
			}
			if remote.Wanted() {
				return remote.Analyze(command.Context(), job.path, typed)
			}
			tuneForExecutors(job.executors)
			if command.Flags().Changed("blur") {
				return job.runAndBlur(command.Context(), blur)
			}
			return job.run(command.Context(), func(video.Result) error { return nil })
		},
	}
	flags := command.Flags()
	admin.DeclareDetection(flags, &typed)
	flags.IntVar(&job.executors, "executors", runtime.GOMAXPROCS(0), "cores to use")
	flags.StringVar(&blur, "blur", "", "also write a copy with the faces blurred, and its sound, to `OUT.mp4`")
	declareDecoder(flags, &job.decoder, hardware.NoHardware)
	remote = admin.NewRemote(command)
	for _, local := range []string{"blur", "executors", "decoder"} {
		command.MarkFlagsMutuallyExclusive("server", local)
	}
	return command
}

// analysis is what analyze was asked to do.
type analysis struct {
	path      string
	settings  facedetect.Settings
	executors int
	decoder   string
	results   io.Writer
}

// runAndBlur writes the results only where they are kept: on a terminal they would hide the progress.
func (a analysis) runAndBlur(ctx context.Context, output string) error {
	blurred, err := startBlurredCopy(a.path, output)
	if err != nil {
		return err
	}
	defer blurred.close()
	if terminal.Is(a.results) {
		a.results, a.settings.Attributes = io.Discard, false
	}
	a.settings.Careful = true
	if err := a.run(ctx, blurred.Add); err != nil {
		return fmt.Errorf("%w; %s was not written", err, output)
	}
	return blurred.keep()
}

// run gives each result to also, and writes it as a line.
func (a analysis) run(ctx context.Context, also func(video.Result) error) error {
	file, err := ffmpeg.Open(a.path)
	if err != nil {
		return err
	}
	defer file.Close()
	// The engine is not closed: the process is about to end, and taking networks apart is slow.
	engine, err := analysisEngine(ctx, a.decoder)
	if err != nil {
		return err
	}

	progress := newProgress(file.Duration(), a.results)
	out := bufio.NewWriterSize(a.results, 64<<10)
	frames, flushed := 0, time.Now()
	err = video.Analyze(ctx, file, a.settings, engine, a.executors, func(result video.Result) error {
		frames++
		if err := also(result); err != nil {
			return err
		}
		_ = progress.Set(int(result.Time * 1000)) // A bar that cannot be drawn costs no result.
		if _, err := out.Write(result.Line()); err != nil || time.Since(flushed) < flushInterval {
			return err
		}
		flushed = time.Now()
		return out.Flush()
	})
	_ = progress.Clear()
	if cut, ok := errors.AsType[*ffmpeg.TruncatedError](err); ok && frames > 0 {
		fmt.Fprintln(os.Stderr, "mobilestorm: warning:", cut)
		err = nil
	}
	switch flushErr := out.Flush(); {
	case err != nil:
		return err
	case flushErr != nil:
		return flushErr
	case frames == 0:
		return fmt.Errorf("%s has no video that can be decoded", a.path)
	}
	return nil
}

// flushInterval keeps a reader of the results up to date, without a system call for every frame.
const flushInterval = 100 * time.Millisecond

// newProgress counts milliseconds of video. It is drawn on a terminal that the results do not also go to.
func newProgress(length time.Duration, results io.Writer) *progressbar.ProgressBar {
	var screen io.Writer = os.Stderr
	if terminal.Is(results) {
		screen = io.Discard
	}
	return terminal.NewBar(screen, "Analysing", cmp.Or(length.Milliseconds(), -1))
}
