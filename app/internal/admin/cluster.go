package admin

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) cluster() *cobra.Command {
	return group("cluster", "Show and change clusters and their nodes",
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
			Use: "resize [CLUSTER] SIZE", Short: "Set how many nodes are given work", Args: takes(1, 2),
			Example: "  mobilestorm cluster resize 3\n  mobilestorm cluster resize default all",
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
			Use: "remove-node [CLUSTER] NODE", Short: "Remove a node, given by its id or its name", Args: takes(1, 2),
			Example: "  mobilestorm cluster remove-node spare-laptop",
		}, removeNode),
		o.with(&cobra.Command{
			Use: "log [CLUSTER]", Short: "Show joins, losses and replays, and which node had each recent GOP", Args: takes(0, 1),
			Example: "  mobilestorm cluster log",
		}, showLog),
	)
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

func removeNode(ctx context.Context, client *api.Client, out *printer, args []string) error {
	id, wanted := clusterAndLast(args)
	cluster, err := client.Cluster(ctx, id)
	if err != nil {
		return err
	}
	node, err := findNode(cluster, wanted)
	if err != nil {
		return err
	}
	if err := client.RemoveNode(ctx, id, node); err != nil {
		return err
	}
	return out.say(removed{node}, "Removed node %s from cluster %s.", wanted, id)
}

// findNode returns a node's id. An id goes before a name, since a node may call itself anything.
func findNode(cluster api.Cluster, wanted string) (string, error) {
	var named []string
	for _, node := range cluster.Nodes {
		if node.ID == wanted {
			return node.ID, nil
		}
		if node.Name == wanted {
			named = append(named, node.ID)
		}
	}
	switch len(named) {
	case 0:
		return "", fmt.Errorf(`cluster %s has no node %q; "mobilestorm cluster show" lists them`, cluster.ID, wanted)
	case 1:
		return named[0], nil
	default:
		return "", fmt.Errorf("several nodes are named %q; give one of their ids: %s", wanted, strings.Join(named, ", "))
	}
}

func showLog(ctx context.Context, client *api.Client, out *printer, args []string) error {
	activity, err := client.Activity(ctx, clusterID(args))
	if err != nil {
		return err
	}
	return out.print(activity, func(p *page) { p.activity(activity) })
}
