package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// loadingTime is how long nodes may take to compile the code before a wait is worth a line.
const loadingTime = 10 * time.Second

func (o *options) tailTopology() *cobra.Command {
	command := &cobra.Command{
		Use: "tail NAME", Short: "Print a topology's outputs until it ends, and its errors on standard error", Args: takes(1, 1),
		Example: "  mobilestorm topology tail hello\n  mobilestorm topology tail hello --last 10 --json",
	}
	last := command.Flags().Int("last", 0, "start with this `number` of earlier outputs (default all that are kept)")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		stream, err := client.TailTopology(ctx, args[0], *last)
		if err != nil {
			return err
		}
		defer stream.Close()

		watching, stop := context.WithCancel(ctx)
		var watcher sync.WaitGroup
		watcher.Go(func() { tellTroubles(watching, client, args[0], newPrinter(command.ErrOrStderr(), false)) })
		err = printOutputs(stream, out)
		stop()
		watcher.Wait()
		if ctx.Err() != nil {
			return nil // Interrupting is the way to stop.
		} else if err != nil {
			return err
		}
		return whyItEnded(ctx, client, args[0])
	})
}

func printOutputs(stream io.Reader, out *printer) error {
	for lines := json.NewDecoder(stream); ; {
		var line json.RawMessage
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the outputs broke off, as when the appliance stops: %w", err)
		}
		text := string(line)
		if !out.json {
			var output api.Output
			if err := json.Unmarshal(line, &output); err != nil {
				return err
			}
			text = describeOutput(output)
		}
		if err := out.line(text); err != nil {
			return err
		}
	}
}

func describeOutput(o api.Output) string {
	columns := []string{o.Time.Local().Format(time.TimeOnly), o.Output, o.Key, cmp.Or(o.Text, fmt.Sprintf("%x", o.Bytes))}
	return strings.Join(slices.DeleteFunc(columns, func(column string) bool { return column == "" }), "  ")
}

// tellTroubles explains a silence. It says each thing once, since a bolt that fails does so for every tuple.
func tellTroubles(ctx context.Context, client *api.Client, name string, notes *printer) {
	told := map[string]string{}
	tell := func(subject, trouble string) {
		if told[subject] != trouble {
			told[subject] = trouble
			_ = notes.line("mobilestorm: " + trouble) // The outputs matter more.
		}
	}
	for began := time.Now(); wait.For(ctx, time.Second); {
		graph, _ := client.Topology(ctx, name) // The stream reports an appliance that has gone.
		switch {
		case graph.State == api.TopologyPaused:
			tell("", "the topology is paused")
		case graph.State == api.TopologyWaiting && (graph.Error != "" || time.Since(began) > loadingTime):
			tell("", cmp.Or(graph.Error, `waiting for a node to load the code; "mobilestorm cluster show" lists the nodes`))
		}
		for _, component := range graph.Components {
			if component.LastError != nil {
				tell(component.Name, lastError(component))
			}
		}
	}
}

func whyItEnded(ctx context.Context, client *api.Client, name string) error {
	graph, err := client.Topology(ctx, name)
	switch refusal, _ := errors.AsType[*api.Error](err); {
	case refusal != nil && refusal.Code == api.NotFound:
		return fmt.Errorf("topology %q was killed", name)
	case err != nil:
		return err
	case graph.State == api.TopologyFinished:
		return nil
	default:
		return fmt.Errorf("the outputs of %q have ended: %s", name, cmp.Or(graph.Error, "it was restarted or replaced"))
	}
}
