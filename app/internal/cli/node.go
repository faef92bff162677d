package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
	"github.com/mobilestorm/mobilestorm/node/trust"
)

func nodeCommand() *cobra.Command {
	var node localnode.Config
	var joinURL, host, data string
	command := &cobra.Command{
		Use:   "node --join JOIN_URL",
		Short: "Lend this machine's cores to a cluster",
		Long: `Lend this machine's cores to a cluster. The node sees the video that it works on.
It needs only outgoing connections, and reconnects by itself.`,
		Example: `  mobilestorm node --join 'https://192.168.1.20:8443/join#...'
  mobilestorm node --join 'https://192.168.1.20:8443/join#...' --name "Front desk" --executors 2`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if err = checkExecutors(node.Executors, 1); err != nil {
				return err
			}
			if node.BatteryFloor < 0 || node.BatteryFloor > 100 {
				return fmt.Errorf("--battery-floor must be a percentage from 0 to 100, not %d", node.BatteryFloor)
			}
			if joinURL = cmp.Or(joinURL, os.Getenv("MOBILESTORM_JOIN")); joinURL == "" {
				return errors.New(`give the cluster's join link with --join; "mobilestorm cluster show" prints it`)
			}
			if node.Invitation, err = trust.ParseInvitation(joinURL); err != nil {
				return err
			}
			if node.Source, err = parseHost(host); err != nil {
				return err
			}
			if err = localnode.CheckDecoder(command.Context(), node.Decoder); err != nil {
				return err
			}
			identity, lock, err := localnode.ClaimIdentity(filepath.Join(data, "nodes"), node.Invitation, node.Name)
			if err != nil {
				return fmt.Errorf("keeping this node's key: %w", err)
			}
			defer lock.Close() //nolint:errcheck // Exiting unlocks it too.
			node.Identity = identity
			return localnode.Run(command.Context(), node)
		},
	}
	flags := command.Flags()
	flags.StringVar(&joinURL, "join", "", "the cluster's join `link`; MOBILESTORM_JOIN keeps it off the command line")
	flags.StringVar(&node.Name, "name", machineName(), "the name that the operator sees")
	flags.IntVar(&node.Executors, "executors", runtime.GOMAXPROCS(0), "cores to offer")
	declareDecoder(flags, &node.Decoder, hardware.Auto)
	flags.IntVar(&node.BatteryFloor, "battery-floor", 20, "rest when the battery is down to this `percentage` and not charging; 0 never rests")
	flags.StringVar(&node.Storage, "storage", "", "offer this `folder` for recordings; it is used once the operator has said so")
	flags.StringVar(&host, "host", "", "connect from this address of the machine")
	flags.StringVar(&data, "data", config.DefaultDataDir(), "the folder that keeps this node's key")
	return command
}

func machineName() string {
	name, _ := os.Hostname() // Without one, the user is asked for a name.
	return name
}

// parseHost returns nil for every address.
func parseHost(host string) (net.IP, error) {
	address, err := net.ResolveIPAddr("ip", host)
	if err != nil {
		return nil, fmt.Errorf("--host must be an address of this machine: %w", err)
	}
	if address.IP.IsUnspecified() {
		return nil, nil
	}
	return address.IP, nil
}
