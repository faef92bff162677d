package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) zone() *cobra.Command {
	return group("zone", "Count parts of a camera's picture by themselves",
		o.with(&cobra.Command{
			Use: "list CAMERA", Short: "List a camera's zones, with the faces in each", Args: takes(1, 1), Example: "  mobilestorm zone list Stage",
		}, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
			camera, err := client.Camera(ctx, args[0])
			return showZones(out, camera, err)
		}),
		o.setZone(),
		o.with(&cobra.Command{
			Use: "remove CAMERA ZONE", Short: "Stop counting a zone; its figures stay", Args: takes(2, 2), Example: "  mobilestorm zone remove Stage Bar",
		}, editZones(func(zones []audience.Zone, name string, at int) ([]audience.Zone, error) {
			if at < 0 {
				return nil, fmt.Errorf("that camera has no zone named %q", name)
			}
			return slices.Delete(zones, at, at+1), nil
		})),
	)
}

func (o *options) setZone() *cobra.Command {
	command := &cobra.Command{
		Use: "set CAMERA ZONE", Short: "Add or change a zone", Args: takes(2, 2),
		Example: "  mobilestorm zone set Stage Bar --area 0.6,0,0.4,1 --limit 30",
	}
	area := command.Flags().Float32Slice("area", nil, "`x,y,width,height` as shares of the picture, from 0 to 1")
	limit := command.Flags().Int("limit", 0, "raise an alert over this many `faces`; 0 sets no limit")
	return o.with(command, editZones(func(zones []audience.Zone, name string, at int) ([]audience.Zone, error) {
		if at < 0 {
			zones, at = append(zones, audience.Zone{Name: name}), len(zones)
		}
		if command.Flags().Changed("area") {
			zones[at].Area = *area
		}
		if command.Flags().Changed("limit") {
			zones[at].Limit = *limit
		}
		if zones[at].Area == nil {
			return nil, errors.New("a new zone needs --area; the whole picture is 0,0,1,1")
		}
		return zones, nil
	}))
}

// editZones gives edit the place of the named zone, which is negative if there is none.
func editZones(edit func(zones []audience.Zone, name string, at int) ([]audience.Zone, error)) action {
	return func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		camera, err := client.Camera(ctx, args[0])
		if err != nil {
			return err
		}
		var zones []audience.Zone
		for _, zone := range camera.Zones {
			zones = append(zones, zone.Zone)
		}
		if zones, err = edit(zones, args[1], slices.IndexFunc(zones, func(z audience.Zone) bool { return z.Name == args[1] })); err == nil {
			camera, err = client.SetZones(ctx, camera.Name, zones...)
		}
		return showZones(out, camera, err)
	}
}

func showZones(out *printer, camera api.Camera, err error) error {
	if err != nil {
		return err
	}
	return out.print(camera.Zones, func(p *page) {
		list(p, camera.Zones, camera.Name+" has no zones.", row{"ZONE", "AREA", "LIMIT", "FACES"}, func(z api.Zone) row {
			limit, faces := absent, absent
			if z.Limit > 0 {
				limit = fmt.Sprint(z.Limit)
			}
			if z.Faces != nil {
				faces = fmt.Sprint(*z.Faces)
			}
			return row{z.Name, strings.ReplaceAll(strings.Trim(fmt.Sprint(z.Area), "[]"), " ", ","), limit, faces}
		})
	})
}
