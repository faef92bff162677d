package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/doctor"
	"github.com/mobilestorm/mobilestorm/node/trust"
)

func doctorCommand() *cobra.Command {
	var flags serveFlags
	var joinURL string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine's decoders, models, ports, certificate and reachability",
		Long: `Check this machine's decoders, models, ports, certificate and reachability.
It takes the flags of serve, and checks the appliance if it is running. With --join it checks for a node.
The exit status is 1 if a check fails.`,
		Example: `  mobilestorm doctor
  mobilestorm doctor --public-url https://events.example.com:8443 --tls-cert chain.pem --tls-key key.pem
  mobilestorm doctor --join 'https://192.168.1.20:8443/join#...'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.resolve(); err != nil {
				return err
			}
			if joinURL == "" {
				return doctor.Appliance(command.Context(), command.OutOrStdout(), flags.Options)
			}
			invitation, err := trust.ParseInvitation(joinURL)
			if err != nil {
				return err
			}
			return doctor.Node(command.Context(), command.OutOrStdout(), flags.Decoder, invitation)
		},
	}
	flags.declare(command.Flags())
	checked := []string{
		"config", "data", "decoder", "host", "http-port", "https-port", "rtsp-port", "webrtc-port", "public-url", "tls-cert", "tls-key",
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(checked, flag.Name) })
	command.Flags().StringVar(&joinURL, "join", "", "check that this machine can be a node of the cluster with this join `link`")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func tryModelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:  doctor.TryModelsCommand,
		Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			child.Answer(func() (doctor.ModelTrial, error) { return doctor.TryModels(command.Context(), nativeEngine()) })
		},
	}
}
