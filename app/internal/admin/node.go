package admin

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// nodeCommands go under "cluster", since "mobilestorm node" runs a node.
func (o *options) nodeCommands() []*cobra.Command {
	command := func(verb, short string, act action) *cobra.Command {
		return o.with(&cobra.Command{
			Use: verb + " [CLUSTER] NODE", Short: short, Long: short + ". NODE is its id or its name.", Args: takes(1, 2),
			Example: "  mobilestorm cluster " + verb + " spare-laptop",
		}, act)
	}
	return []*cobra.Command{
		command("approve", "Let a node that waits for approval work",
			changeNode(api.NodeChange{Approved: new(true)}, "Approved node %s.")),
		command("trust", "Let a node see the clear video of cameras in privacy mode",
			changeNode(api.NodeChange{Trusted: new(true)}, "Node %s may now see the clear video of cameras in privacy mode.")),
		command("distrust", "Keep cameras in privacy mode from a node",
			changeNode(api.NodeChange{Trusted: new(false)}, "Node %s gets no more video from cameras in privacy mode.")),
		command("pause", "Give a node no more work",
			changeNode(api.NodeChange{Paused: new(true)}, "Paused node %s.")),
		command("resume", "Give a paused node work again",
			changeNode(api.NodeChange{Paused: new(false)}, "Resumed node %s.")),
		command("remove-node", "Disconnect a node and keep it out", removeNode),
	}
}

func changeNode(change api.NodeChange, done string) action {
	return func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		cluster, wanted := clusterAndLast(args)
		id, err := findNode(ctx, client, cluster, wanted)
		if err != nil {
			return err
		}
		node, err := client.ChangeNode(ctx, cluster, id, change)
		if err != nil {
			return err
		}
		return out.say(node, done, wanted)
	}
}

func removeNode(ctx context.Context, client *api.Client, out *printer, args []string) error {
	cluster, wanted := clusterAndLast(args)
	id, err := findNode(ctx, client, cluster, wanted)
	if err != nil {
		return err
	}
	if err := client.RemoveNode(ctx, cluster, id); err != nil {
		return err
	}
	return out.say(removed{id}, "Removed node %s from cluster %s.", wanted, cluster)
}

// findNode returns a node's id. An id goes before a name, since a node may call itself anything.
func findNode(ctx context.Context, client *api.Client, clusterID, wanted string) (string, error) {
	cluster, err := client.Cluster(ctx, clusterID)
	if err != nil {
		return "", err
	}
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
