package admin

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/scaffold"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) topology() *cobra.Command {
	return group("topology", "Run your own spouts and bolts on a cluster",
		o.newTopology(),
		o.submitTopology(),
		o.tailTopology(),
		o.with(&cobra.Command{
			Use: "list", Short: "List every topology: your own, the cameras' and the jobs'", Args: takes(0, 0),
			Example: "  mobilestorm topology list",
		}, listTopologies),
		o.with(&cobra.Command{
			Use: "show NAME", Short: "Show each component's tasks, rate, latency, capacity and errors", Args: takes(1, 1),
			Example: "  mobilestorm topology show hello",
		}, showTopology),
		o.with(&cobra.Command{
			Use: "pause NAME", Short: "Stop a topology's spouts, and keep its tasks", Args: takes(1, 1),
			Example: "  mobilestorm topology pause hello",
		}, pauseTopology(true, "Paused topology %s.")),
		o.with(&cobra.Command{
			Use: "resume NAME", Short: "Let a paused topology go on", Args: takes(1, 1),
			Example: "  mobilestorm topology resume hello",
		}, pauseTopology(false, "Resumed topology %s.")),
		o.with(&cobra.Command{
			Use: "rebalance NAME BOLT=TASKS...", Short: "Set the most tasks that bolts may have", Args: takes(2, math.MaxInt),
			Example: "  mobilestorm topology rebalance wordcount count=2 split=all",
		}, rebalanceTopology),
		o.with(&cobra.Command{
			Use: "kill NAME", Short: "Stop a topology, and delete its code and outputs", Args: takes(1, 1),
			Example: "  mobilestorm topology kill hello",
		}, killTopology),
	)
}

func (o *options) newTopology() *cobra.Command {
	return &cobra.Command{
		Use: "new FOLDER", Short: "Write a small working topology to start from", Args: takes(1, 1),
		Example: "  mobilestorm topology new hello",
		RunE: func(command *cobra.Command, args []string) error {
			name, err := scaffold.New(args[0])
			if err != nil {
				return err
			}
			return newPrinter(command.OutOrStdout(), o.json).print(map[string]string{"name": name}, func(p *page) {
				p.linef("Wrote topology %s. Its code is in %s. To run it:", name, filepath.Join(args[0], "main.go"))
				p.linef("  mobilestorm topology submit %s", shellWord(args[0]))
			})
		},
	}
}

// shellWord quotes text where a shell would need that.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./-]+$`)

func (o *options) submitTopology() *cobra.Command {
	command := &cobra.Command{
		Use: "submit FOLDER|FILE.wasm", Short: "Build a Go package as WebAssembly, and run its topology on a cluster", Args: takes(1, 1),
		Example: "  mobilestorm topology submit hello\n  mobilestorm topology submit code.wasm --topology topology.json --name second",
	}
	var request api.NewTopology
	flags := command.Flags()
	cluster := flags.String("cluster", api.DefaultCluster, "the `id` of the cluster that runs it")
	flags.StringVar(&request.Name, "name", "", "a `name` to use in place of the topology's own")
	flags.Func("topology", "a JSON `file` with the topology to run, in place of the one that the code declares", func(path string) (err error) {
		request.JSON, err = os.ReadFile(path) //nolint:gosec // The user named it.
		return err
	})
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) (err error) {
		// A build takes a while, so the usual mistakes are found before it.
		if _, err := client.Cluster(ctx, *cluster); err != nil {
			return err
		}
		if request.Module, err = scaffold.Module(ctx, args[0], command.ErrOrStderr()); err != nil {
			return err
		}
		graph, err := client.SubmitTopology(ctx, *cluster, request)
		if err != nil {
			return err
		}
		return out.print(graph, func(p *page) {
			p.linef("Submitted topology %s to cluster %s. To see its outputs:", graph.Name, graph.Cluster)
			p.linef("  mobilestorm topology tail %s", shellWord(graph.Name))
		})
	})
}

func listTopologies(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	graphs, err := client.Topologies(ctx)
	if err != nil {
		return err
	}
	return out.print(graphs, func(p *page) { p.graphs(graphs) })
}

func showTopology(ctx context.Context, client *api.Client, out *printer, args []string) error {
	graph, err := client.Topology(ctx, args[0])
	if err != nil {
		return err
	}
	return out.print(graph, func(p *page) { p.graph(graph) })
}

func pauseTopology(paused bool, done string) action {
	return func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		graph, err := client.ChangeTopology(ctx, args[0], api.TopologyChange{Paused: &paused})
		if err != nil {
			return err
		}
		return out.say(graph, done, graph.Name)
	}
}

func rebalanceTopology(ctx context.Context, client *api.Client, out *printer, args []string) error {
	tasks := map[string]int{}
	for _, arg := range args[1:] {
		at := strings.LastIndex(arg, "=")
		text := arg[at+1:]
		count, err := strconv.Atoi(text)
		if at < 1 || !strings.EqualFold(text, "all") && (err != nil || count < 1) {
			return fmt.Errorf("%q should look like count=2 or count=all", arg)
		}
		tasks[arg[:at]] = count
	}
	graph, err := client.ChangeTopology(ctx, args[0], api.TopologyChange{Tasks: tasks})
	if err != nil {
		return err
	}
	return out.say(graph, "Rebalanced topology %s.", graph.Name)
}

func killTopology(ctx context.Context, client *api.Client, out *printer, args []string) error {
	if err := client.KillTopology(ctx, args[0]); err != nil {
		return err
	}
	return out.say(removed{args[0]}, "Killed topology %s.", args[0])
}
