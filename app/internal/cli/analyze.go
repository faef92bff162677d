package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func analyzeCommand() *cobra.Command {
	var typed api.CameraConfig
	var executors int
	var noAttributes bool
	var blur string
	command := &cobra.Command{
		Use:   "analyze FILE",
		Short: "Find the faces in a video or photo, and write a JSON line for each frame",
		Example: `  mobilestorm analyze talk.mp4 > faces.jsonl
  mobilestorm analyze --min-face 2% crowd.mkv
  mobilestorm analyze --blur public.mp4 talk.mp4
  ffmpeg -i talk.mp4 -c copy -f matroska - | mobilestorm analyze -`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			typed.Attributes = new(!noAttributes)
			settings := config.Detection(typed)
			if err := errors.Join(settings.Validate(), checkExecutors(executors, 1)); err != nil {
				return err
			}
			if command.Flags().Changed("blur") {
				return analyzeAndBlur(command.Context(), args[0], blur, settings, executors)
			}
			return analyze(command.Context(), args[0], settings, executors, os.Stdout, nil)
		},
	}
	flags := command.Flags()
	for _, setting := range config.Settings() {
		if slices.Contains([]string{"mode", "min_face", "lookahead"}, setting.Key) {
			flags.Func(strings.ReplaceAll(setting.Key, "_", "-"), setting.Help, func(text string) error { return setting.Set(&typed, text) })
		}
	}
	flags.IntVar(&executors, "executors", runtime.GOMAXPROCS(0), "cores to use")
	flags.BoolVar(&noAttributes, "no-attributes", false, "give each face only its track, box and score")
	flags.StringVar(&blur, "blur", "", "also write a copy with the faces blurred, and its sound, to `OUT.mp4`")
	return command
}

// analyzeAndBlur writes the results only where they are kept: on a terminal they would hide the progress.
func analyzeAndBlur(ctx context.Context, input, output string, settings facedetect.Settings, executors int) error {
	blurred, err := startBlurredCopy(input, output)
	if err != nil {
		return err
	}
	defer blurred.close()
	var results io.Writer = os.Stdout
	if isTerminal(results) {
		results, settings.Attributes = io.Discard, false
	}
	settings.Careful = true
	if err := analyze(ctx, input, settings, executors, results, blurred.Add); err != nil {
		return fmt.Errorf("%w; %s was not written", err, output)
	}
	return blurred.keep()
}

// analyze writes each result as a line, and gives it to also if that is set.
func analyze(
	ctx context.Context, path string, settings facedetect.Settings, executors int, results io.Writer, also func(video.Result) error,
) error {
	file, err := ffmpeg.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	engine := nativeEngine()
	defer engine.Close()

	progress := newProgress(file.Duration(), results)
	out := bufio.NewWriterSize(results, 64<<10)
	frames, flushed := 0, time.Now()
	err = video.Analyze(ctx, file, settings, engine, executors, func(result video.Result) error {
		frames++
		if also != nil {
			if err := also(result); err != nil {
				return err
			}
		}
		_ = progress.Set(int(result.Time * 1000)) // A bar that cannot be drawn costs no result.
		if _, err := out.Write(result.Line()); err != nil || time.Since(flushed) < flushInterval {
			return err
		}
		flushed = time.Now()
		return out.Flush()
	})
	_ = progress.Clear()
	switch flushErr := out.Flush(); {
	case err != nil:
		return err
	case flushErr != nil:
		return flushErr
	case frames == 0:
		return fmt.Errorf("%s has no video that can be decoded", path)
	}
	return nil
}

// flushInterval keeps a reader of the results up to date, without a system call for every frame.
const flushInterval = 100 * time.Millisecond

// newProgress counts milliseconds of video. It is drawn on a terminal that the results do not also go to.
func newProgress(length time.Duration, results io.Writer) *progressbar.ProgressBar {
	terminal := io.Discard
	visible := isTerminal(os.Stderr) && !isTerminal(results)
	if visible {
		terminal = os.Stderr
	}
	total := length.Milliseconds()
	if total == 0 {
		total = -1
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(terminal), progressbar.OptionSetVisibility(visible),
		progressbar.OptionSetDescription("Analysing"), progressbar.OptionThrottle(flushInterval),
		progressbar.OptionFullWidth(), progressbar.OptionSetSpinnerChangeInterval(0))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
