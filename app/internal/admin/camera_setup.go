package admin

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) findCameras() *cobra.Command {
	command := &cobra.Command{
		Use: "find [ADDRESS]", Short: "List the ONVIF cameras on the appliance's networks, or one camera's streams", Args: takes(0, 1),
		Example: "  mobilestorm camera find\n  mobilestorm camera find 192.168.1.64 --username admin --password 'p@ss#1'",
	}
	var login api.CameraLogin
	command.Flags().StringVar(&login.Username, "username", "", "the camera's ONVIF user")
	command.Flags().StringVar(&login.Password, "password", "", "that user's password")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		if len(args) == 0 {
			return listFound(ctx, client, out)
		}
		login.Address = args[0]
		streams, err := client.FindStreams(ctx, login)
		if err != nil {
			return err
		}
		return out.print(streams, func(p *page) {
			list(p, streams, "It has no streams.", row{"STREAM", "VIDEO", "URL"}, func(s api.FoundStream) row {
				return row{s.Name, fmt.Sprintf("%s, %dx%d", s.Codec, s.Width, s.Height), s.URL}
			})
		})
	})
}

func listFound(ctx context.Context, client *api.Client, out *printer) error {
	cameras, err := client.FindCameras(ctx)
	if err != nil {
		return err
	}
	return out.print(cameras, func(p *page) {
		list(p, cameras, "No camera answered. Turn ONVIF on in the camera's settings.", row{"CAMERA", "MODEL", "ADDRESS"},
			func(c api.FoundCamera) row { return row{c.Name, c.Model, c.Address} })
	})
}

// signalFacts is empty until a GOP has been measured or something has gone wrong.
func signalFacts(c api.Camera) (facts []row) {
	s := c.Signal
	if s.GOPFrames > 0 {
		facts = append(facts, row{"Signal", fmt.Sprintf("%g Mbit/s, GOP of %d (%g s), %g%% loss", c.InputMbps, s.GOPFrames, s.GOPSeconds, s.LossPercent)})
	}
	for _, advice := range s.Advice {
		facts = append(facts, row{"Advice", advice})
	}
	if s.LastError != c.Error {
		facts = append(facts, row{"Last error", s.LastError})
	}
	return facts
}
