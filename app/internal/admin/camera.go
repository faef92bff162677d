package admin

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) camera() *cobra.Command {
	return group("camera", "Show and change cameras",
		o.with(&cobra.Command{
			Use: "list", Short: "List the cameras of every cluster", Args: takes(0, 0),
			Example: "  mobilestorm camera list",
		}, listCameras),
		o.findCameras(), o.addCamera(), o.setCamera(),
		o.with(&cobra.Command{
			Use: "show NAME", Short: "Show a camera's state, figures, links and topology", Args: takes(1, 1),
			Example: "  mobilestorm camera show stage\n  mobilestorm camera show stage --json | jq -r .viewer_url",
		}, showCamera),
		o.with(&cobra.Command{
			Use: "pause NAME", Short: "Stop analysing a camera, whose video keeps playing", Args: takes(1, 1),
			Example: "  mobilestorm camera pause stage",
		}, setPaused(true, "Paused the analysis of %s.")),
		o.with(&cobra.Command{
			Use: "resume NAME", Short: "Analyse a paused camera again", Args: takes(1, 1),
			Example: "  mobilestorm camera resume stage",
		}, setPaused(false, "Resumed the analysis of %s.")),
		o.with(&cobra.Command{
			Use: "renew NAME publish|viewer", Short: "Replace one of a camera's keys, and cut off whoever uses the old one", Args: takes(2, 2),
			Example: "  mobilestorm camera renew stage viewer",
		}, renewKey),
		o.with(&cobra.Command{
			Use: "remove NAME", Short: "Remove a camera", Args: takes(1, 1),
			Example: "  mobilestorm camera remove stage",
		}, removeCamera),
		o.with(&cobra.Command{
			Use: "results NAME", Short: "Print each frame's faces as they are found, until interrupted", Args: takes(1, 1),
			Example: "  mobilestorm camera results stage\n  mobilestorm camera results stage --json > faces.jsonl",
		}, followResults),
	)
}

func (o *options) addCamera() *cobra.Command {
	command := &cobra.Command{
		Use:   "add NAME [URL|FILE]",
		Short: "Add a camera to pull, a file to loop or, with neither, a camera that pushes",
		Long: `Add a camera to pull, a file to loop or, with neither, a camera that pushes.

A URL or file is tested first, for up to 15 s, and is added only if it gives a picture.`,
		Example: `  mobilestorm camera add door rtsp://192.168.1.64/stream1 --username admin --password 'p@ss#1'
  mobilestorm camera add rehearsal stage.mp4 --min-face 2%
  mobilestorm camera add phone`,
		Args: takes(1, 2),
	}
	var request api.CameraConfig
	cluster := command.Flags().String("cluster", api.DefaultCluster, "the `id` of the cluster that analyses it")
	untested := command.Flags().Bool("no-test", false, "add it without testing it, as for a camera that is not on yet")
	for _, setting := range config.Settings() {
		addFlag(command, setting, &request)
	}
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) (err error) {
		request.Name = args[0]
		if len(args) > 1 {
			// The appliance does not share this command's working directory.
			if request.URL, err = config.ResolveSource(args[1], "."); err != nil {
				return err
			}
		}
		var test api.CameraTest
		if request.URL != "" && !*untested {
			if test, err = testCamera(ctx, client, request); err != nil {
				return err
			}
		}
		camera, err := client.AddCamera(ctx, *cluster, request)
		if err != nil {
			return err
		}
		return out.print(camera, func(p *page) {
			if test.Codec != "" {
				p.linef("It works: %s, %dx%d.", test.Codec, test.Width, test.Height)
			}
			p.linef("Added camera %s to cluster %s.", camera.Name, camera.Cluster)
			p.cameraLinks(camera)
		})
	})
}

func testCamera(ctx context.Context, client *api.Client, camera api.CameraConfig) (api.CameraTest, error) {
	test, err := client.TestCamera(ctx, camera)
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.Invalid {
		err = fmt.Errorf("%w. Nothing was added; for a camera that is not on yet, give --no-test", err)
	}
	return test, err
}

func addFlag(command *cobra.Command, setting config.Setting, camera *api.CameraConfig) {
	command.Flags().Func(strings.ReplaceAll(setting.Key, "_", "-"), setting.Help, func(text string) error { return setting.Set(camera, text) })
}

func (o *options) setCamera() *cobra.Command {
	command := &cobra.Command{
		Use:   "set NAME",
		Short: "Change a camera's settings while it runs",
		Example: `  mobilestorm camera set door --privacy on --areas '0,0,25%,100%'
  mobilestorm camera set stage --sound on --priority 5`,
		Args: takes(1, 1),
	}
	var typed api.CameraConfig
	for _, setting := range config.Settings() {
		if setting.Live {
			addFlag(command, setting, &typed)
		}
	}
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		change := api.CameraChange{
			Mode: given(typed.Mode), MinFace: given(typed.MinFace), MaxDelay: given(typed.MaxDelay), Priority: given(typed.Priority),
			Lookahead: typed.Lookahead, Attributes: typed.Attributes, Privacy: typed.Privacy, Areas: typed.Areas,
			Sound: typed.Sound, Record: typed.Record,
		}
		if reflect.ValueOf(change).IsZero() {
			return errors.New("give a setting to change, such as --privacy on; --help lists them")
		}
		if config.IsOn(change.Privacy) && !o.json {
			before, err := client.Camera(ctx, args[0])
			if err == nil && !before.Privacy && before.Trusted.Summary != "" {
				err = out.say(nil, "%s", before.Trusted.Summary)
			}
			if err != nil {
				return err
			}
		}
		camera, err := client.ChangeCamera(ctx, args[0], change)
		if err != nil {
			return err
		}
		return out.say(camera, "Camera %s now has: %s.", camera.Name, cameraSettings(camera))
	})
}

// given is nil for a setting that was left out, as no flag accepts its zero.
func given[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func listCameras(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	cameras, err := client.Cameras(ctx)
	if err != nil {
		return err
	}
	return out.print(cameras, func(p *page) { p.cameras(cameras) })
}

func showCamera(ctx context.Context, client *api.Client, out *printer, args []string) error {
	camera, err := client.Camera(ctx, args[0])
	if err != nil {
		return err
	}
	return out.print(camera, func(p *page) { p.camera(camera) })
}

func setPaused(paused bool, done string) action {
	return func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		camera, err := client.ChangeCamera(ctx, args[0], api.CameraChange{Paused: &paused})
		if err != nil {
			return err
		}
		return out.say(camera, done, camera.Name)
	}
}

func renewKey(ctx context.Context, client *api.Client, out *printer, args []string) error {
	key := api.Key(strings.ToLower(args[1]))
	if key != api.PublishKey && key != api.ViewerKey {
		return fmt.Errorf("the key to renew is %s or %s, not %q", api.PublishKey, api.ViewerKey, args[1])
	}
	camera, err := client.RenewKey(ctx, args[0], key)
	if err != nil {
		return err
	}
	return out.print(camera, func(p *page) {
		p.linef("Camera %s has a new %s key.", camera.Name, key)
		p.cameraLinks(camera)
	})
}

func removeCamera(ctx context.Context, client *api.Client, out *printer, args []string) error {
	if err := client.RemoveCamera(ctx, args[0]); err != nil {
		return err
	}
	return out.say(removed{args[0]}, "Removed camera %s.", args[0])
}
