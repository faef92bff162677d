package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/shirou/gopsutil/v4/cpu"
)

func describeMachine(ctx context.Context) string {
	model := runtime.GOARCH
	if cpus, err := cpu.InfoWithContext(ctx); err == nil && len(cpus) > 0 && cpus[0].ModelName != "" {
		model = cpus[0].ModelName
	}
	return model + ", " + english.Plural(runtime.GOMAXPROCS(0), "core", "")
}

// Save writes the tables, the plots and all the figures into a folder that exists.
func (r Report) Save(dir string) error {
	figures, err := json.MarshalIndent(r, "", "  ")
	files := map[string]string{"report.txt": r.String(), "report.json": string(figures) + "\n"}
	for name, plot := range r.plots() {
		files[name+".svg"] = plot.svg()
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return err
}

// String is the report as tables.
func (r Report) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(label string, cell func(Outcome) string) {
		cells := []string{label}
		for _, clip := range r.Clips {
			cells = append(cells, cell(clip))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	heading := func(title string) {
		fmt.Fprintln(w)
		line(title, func(o Outcome) string { return o.Name })
	}
	fmt.Fprintf(w, "%s. Each node, and Local Mode, is held to %.3g%% of a core.\n", r.Machine, 100*r.Share)
	if r.Quick {
		fmt.Fprintln(w, "This was a quick run, so its figures are rough.")
	}
	sizes := r.Clips[0].Clusters
	nodes := func(count int) string { return english.Plural(count, "node", "") }

	heading("Frames analysed a second")
	line("One camera sends", func(o Outcome) string { return fmt.Sprintf("%.1f at %.1f Mbit/s", o.FPS, o.Mbits) })
	line("Local Mode", func(o Outcome) string { return fmt.Sprintf("%.1f", o.LocalFPS) })
	for i, size := range sizes {
		line(nodes(size.Nodes), func(o Outcome) string {
			if i == 0 || o.Clusters[0].FPS == 0 {
				return fmt.Sprintf("%.1f", o.Clusters[i].FPS)
			}
			return fmt.Sprintf("%.1f (%.2fx)", o.Clusters[i].FPS, o.Clusters[i].FPS/o.Clusters[0].FPS)
		})
	}
	heading("Frames transferred a second")
	for i, size := range sizes {
		line(nodes(size.Nodes), func(o Outcome) string { return fmt.Sprintf("%.0f", o.Clusters[i].TransferFPS) })
	}
	if r.Clips[0].Race == nil {
		fmt.Fprintln(w, "\nThe stock pipeline was not run, since it needs a build with YuNet.")
	} else {
		heading("Frames per CPU second (recall, precision)")
		line("Decoding alone", func(o Outcome) string { return fmt.Sprintf("%.0f", o.Race.DecodingFPS) })
		line("Mobile Storm, boxes only", func(o Outcome) string { return o.Race.Ours.String() })
		line("Stock FFmpeg and OpenCV", func(o Outcome) string { return o.Race.Stock.String() })
		line("  tuned to scan", func(o Outcome) string { return fmt.Sprintf("1 in %d at %d px", o.Race.ScanEvery, o.Race.ScanSide) })
	}
	fmt.Fprintln(w)
	for _, clip := range r.Clips {
		fmt.Fprintln(w, clip.advice(r.Share))
	}
	_ = w.Flush() // A Builder takes anything.
	return text.String()
}

func (l Lap) String() string { return fmt.Sprintf("%.0f (%.2f, %.2f)", l.FPS, l.Recall, l.Precision) }

func (o Outcome) advice(share float64) string {
	needed := o.NodesNeeded()
	if needed == 0 {
		return o.Name + ": these nodes analysed nothing in time. Give a higher --cap."
	}
	perCore := o.perNode() / share
	advice := fmt.Sprintf("%s: this camera needs %s like these. It takes %.0f%% of one of this machine's cores.",
		o.Name, english.Plural(needed, "node", ""), math.Ceil(100*o.FPS/perCore))
	if o.Transcoded {
		advice += "\n  It was first converted to plain H.264, which may cost less to decode than the camera's own video."
	}
	if o.ThesisFPS > 0 {
		advice += fmt.Sprintf("\n  For context, the thesis's five Nexus 5 phones reached %.0f fps, with other footage and another detector.", o.ThesisFPS)
	}
	return advice
}

// plots are the thesis's figures, by file name.
func (r Report) plots() map[string]plot {
	const rate = "Frames a second"
	plots := map[string]plot{}
	speed := plot{title: "Processing speed by cluster size (dashed: Local Mode)", x: "Nodes", y: rate}
	transfer := plot{title: "Frame transfer speed", x: "Nodes", y: rate}
	for i, clip := range r.Clips {
		analysed, sent := series{name: clip.Name, level: clip.LocalFPS}, series{name: clip.Name}
		rates := plot{title: "Processing speed as the input rises: " + clip.Name, x: "Input, frames a second", y: rate}
		for _, cluster := range clip.Clusters {
			analysed.points = append(analysed.points, point{float64(cluster.Nodes), cluster.FPS})
			sent.points = append(sent.points, point{float64(cluster.Nodes), cluster.TransferFPS})
			steps := series{name: english.Plural(cluster.Nodes, "node", "")}
			for _, step := range cluster.Steps {
				steps.points = append(steps.points, point{step.InputFPS, step.FPS})
			}
			rates.series = append(rates.series, steps)
		}
		speed.series, transfer.series = append(speed.series, analysed), append(transfer.series, sent)
		plots[fmt.Sprint("rates-", i+1)] = rates
	}
	plots["speed"], plots["transfer"] = speed, transfer
	return plots
}
