package admin

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) cluster() *cobra.Command {
	cluster := group("cluster", "Show and change clusters and their nodes",
		o.with(&cobra.Command{
			Use: "list", Short: "List the clusters", Args: takes(0, 0),
			Example: "  mobilestorm cluster list",
		}, listClusters),
		o.with(&cobra.Command{
			Use: "create [NAME]", Short: "Make a cluster, and print its id and join link", Args: takes(0, 1),
			Example: `  mobilestorm cluster create "Main hall"`,
		}, createCluster),
		o.with(&cobra.Command{
			Use: "show [CLUSTER]", Short: "Show a cluster's nodes, their health and tasks, and its join link", Args: takes(0, 1),
			Example: "  mobilestorm cluster show\n  mobilestorm cluster show --json | jq -r .join_url",
		}, showCluster),
		o.with(&cobra.Command{
			Use: "resize [CLUSTER] SIZE", Short: "Set how many nodes are given work: a number, all, or auto for the fewest that keep up", Args: takes(1, 2),
			Example: "  mobilestorm cluster resize 3\n  mobilestorm cluster resize default auto",
		}, resizeCluster),
		o.with(&cobra.Command{
			Use: "renew [CLUSTER]", Short: "Replace the join link, so that the old one admits nobody", Args: takes(0, 1),
			Example: "  mobilestorm cluster renew",
		}, renewJoinLink),
		o.with(&cobra.Command{
			Use: "delete CLUSTER", Short: "Delete a cluster", Args: takes(1, 1),
			Example: "  mobilestorm cluster delete hall",
		}, deleteCluster),
		o.with(&cobra.Command{
			Use: "approval [CLUSTER] on|off", Short: "Set whether new nodes wait for approval before they see video", Args: takes(1, 2),
			Example: "  mobilestorm cluster approval on",
		}, requireApproval),
		o.with(&cobra.Command{
			Use: "log [CLUSTER]", Short: "Show joins, losses and replays, and which node had each recent GOP", Args: takes(0, 1),
			Example: "  mobilestorm cluster log",
		}, showLog),
	)
	cluster.AddCommand(o.nodeCommands()...)
	return cluster
}

// clusterID is the id in args, which may be left out.
func clusterID(args []string) string {
	if len(args) == 0 {
		return api.DefaultCluster
	}
	return args[0]
}

// clusterAndLast reads "[CLUSTER] LAST".
func clusterAndLast(args []string) (id, last string) {
	return clusterID(args[:len(args)-1]), args[len(args)-1]
}

func listClusters(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	clusters, err := client.Clusters(ctx)
	if err != nil {
		return err
	}
	return out.print(clusters, func(p *page) { p.clusters(clusters) })
}

func createCluster(ctx context.Context, client *api.Client, out *printer, args []string) error {
	var request api.NewCluster
	if len(args) > 0 {
		request.Name = args[0]
	}
	cluster, err := client.CreateCluster(ctx, request)
	if err != nil {
		return err
	}
	return out.print(cluster, func(p *page) {
		p.linef("Made cluster %s.", cluster.ID)
		p.joinLink(cluster)
	})
}

func showCluster(ctx context.Context, client *api.Client, out *printer, args []string) error {
	cluster, err := client.Cluster(ctx, clusterID(args))
	if err != nil {
		return err
	}
	return out.print(cluster, func(p *page) { p.cluster(cluster) })
}

func resizeCluster(ctx context.Context, client *api.Client, out *printer, args []string) error {
	id, text := clusterAndLast(args)
	size, err := api.ParseSize(text)
	if err != nil {
		return err
	}
	cluster, err := client.ChangeCluster(ctx, id, api.ClusterChange{Size: &size})
	if err != nil {
		return err
	}
	return out.say(cluster, "The size of cluster %s is now %s.", cluster.ID, cluster.Size)
}

func renewJoinLink(ctx context.Context, client *api.Client, out *printer, args []string) error {
	cluster, err := client.RenewJoinLink(ctx, clusterID(args))
	if err != nil {
		return err
	}
	return out.print(cluster, func(p *page) {
		p.linef("Cluster %s has a new join link.", cluster.ID)
		p.joinLink(cluster)
	})
}

func deleteCluster(ctx context.Context, client *api.Client, out *printer, args []string) error {
	if err := client.DeleteCluster(ctx, args[0]); err != nil {
		return err
	}
	return out.say(removed{args[0]}, "Deleted cluster %s.", args[0])
}

func requireApproval(ctx context.Context, client *api.Client, out *printer, args []string) error {
	id, word := clusterAndLast(args)
	required, known := map[string]bool{"on": true, "off": false}[strings.ToLower(word)]
	if !known {
		return fmt.Errorf("approval is on or off, not %q", word)
	}
	cluster, err := client.ChangeCluster(ctx, id, api.ClusterChange{RequireApproval: &required})
	if err != nil {
		return err
	}
	if required {
		return out.say(cluster, `New nodes of cluster %s now wait for "mobilestorm cluster approve".`, cluster.ID)
	}
	return out.say(cluster, "New nodes of cluster %s now start work at once.", cluster.ID)
}

func showLog(ctx context.Context, client *api.Client, out *printer, args []string) error {
	activity, err := client.Activity(ctx, clusterID(args))
	if err != nil {
		return err
	}
	return out.print(activity, func(p *page) { p.activity(activity) })
}
