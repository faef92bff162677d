package cli

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/bench"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/opencv"
)

type benchFlags struct {
	bench.Options
	out     string
	percent float64
	heights []int
}

func benchCommand() *cobra.Command {
	var flags benchFlags
	command := &cobra.Command{
		Use:   "bench [CLIP]",
		Short: "Measure how a cluster scales on this machine, and how many nodes a camera needs",
		Long: `Measure how a cluster scales on this machine, and how many nodes a camera needs.
It repeats the Mobile Storm thesis's evaluation with real node processes, each held to a share of a core,
and races a stock FFmpeg and OpenCV pipeline. Without a clip it uses the demo, at three resolutions.
Each clip or resolution takes about two minutes, on a machine that is otherwise idle.`,
		Example: `  mobilestorm bench
  mobilestorm bench --cap 10 stage-camera.mp4
  mobilestorm bench --height 720 --nodes 1,5 --out results`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := flags.resolve(args, command.Flags().Changed); err != nil {
				return err
			}
			flags.Progress, flags.Native = command.ErrOrStderr(), benchNative()
			defer flags.Native.Engine.Close()
			if err := os.MkdirAll(flags.out, 0o777); err != nil {
				return fmt.Errorf("--out must be a folder that can be written to: %w", err)
			}
			report, err := bench.Run(command.Context(), flags.Options)
			if err != nil {
				return err
			}
			fmt.Fprint(command.OutOrStdout(), report)
			if err := report.Save(flags.out); err != nil {
				return err
			}
			fmt.Fprintln(flags.Progress, "The tables and plots are in", flags.out)
			return nil
		},
	}
	set := command.Flags()
	set.StringVar(&flags.out, "out", "bench-results", "the `folder` for the tables and plots")
	set.Float64Var(&flags.percent, "cap", 20, "the `percentage` of a core that each node may use")
	set.IntSliceVar(&flags.Sizes, "nodes", []int{1, 2, 3, 4, 5}, "the clusters' `sizes`")
	set.IntSliceVar(&flags.heights, "height", nil, "measure the demo at only these `heights`, of 600, 720 and 1080")
	set.DurationVar(&flags.Window, "window", 4*time.Second, "how long each overloading rate is measured; longer is steadier")
	set.BoolVar(&flags.Quick, "quick", false, "only show that it works, in a few seconds: one node, one resolution, rough figures")
	return command
}

func (f *benchFlags) resolve(args []string, given func(flag string) bool) error {
	if f.Quick && !given("nodes") {
		f.Sizes = []int{1}
	}
	if f.Quick && !given("window") {
		f.Window = time.Second
	}
	for _, size := range bench.Resolutions {
		if slices.Contains(f.heights, size.Y) || f.heights == nil && (!f.Quick || f.Resolutions == nil) {
			f.Resolutions = append(f.Resolutions, size)
		}
	}
	f.Sizes, f.Share = slices.Compact(slices.Sorted(slices.Values(f.Sizes))), f.percent/100
	const mostNodes = 32
	switch cores := runtime.GOMAXPROCS(0); {
	case len(args) > 0 && f.heights != nil:
		return fmt.Errorf("--height is for the demo; %s is measured at its own size", args[0])
	case len(f.heights) > len(f.Resolutions):
		return fmt.Errorf("--height takes 600, 720 and 1080, once each, not %v", f.heights)
	case len(f.Sizes) == 0 || f.Sizes[0] < 1 || slices.Max(f.Sizes) > mostNodes:
		return fmt.Errorf("--nodes takes sizes from 1 to %d, not %v", mostNodes, f.Sizes)
	case !(f.percent >= 1 && f.percent <= 100):
		return fmt.Errorf("--cap is a percentage from 1 to 100, not %v", f.percent)
	case f.Share*float64(slices.Max(f.Sizes)) > 0.75*float64(cores):
		return fmt.Errorf("%d nodes at %v%% would leave the appliance too little of this machine: give --cap %d or less",
			slices.Max(f.Sizes), f.percent, 75*cores/slices.Max(f.Sizes))
	case f.Window < time.Second || f.Window > time.Minute:
		return fmt.Errorf("--window must be from 1s to 1m, not %v", f.Window)
	case len(args) > 0 && (args[0] == "" || args[0] == "-"):
		return fmt.Errorf("the clip must be the path of a file, not %q", args[0])
	case len(args) > 0:
		f.Clip = args[0]
	}
	return nil
}

func benchNative() bench.Native {
	native := bench.Native{Engine: nativeEngine(), Excerpt: ffmpeg.Excerpt, Recode: ffmpeg.Recode, WriteMP4: writeMP4}
	if name, model := assets.Detector(); name == facedetect.YuNet {
		native.NewStock = func(size image.Point) (bench.Stock, error) { return opencv.NewStock(model, size) }
	}
	return native
}

func writeMP4(path, source string, units []codec.AccessUnit) error {
	file, err := ffmpeg.CreateMP4(path, source)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, unit := range units {
		if err := file.Write(unit); err != nil {
			return err
		}
	}
	return file.Finish()
}
