package appliance

import (
	"context"
	"fmt"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const maxZones = 16

// SetZones replaces a camera's zones.
func (a *Appliance) SetZones(ctx context.Context, name string, zones []audience.Zone) (api.Camera, error) {
	for i := range zones {
		zones[i].Name = canonical(zones[i].Name)
	}
	if err := checkZones(zones); err != nil {
		return api.Camera{}, invalid(err)
	}
	return a.amendCamera(ctx, name, func(submission *nimbus.Submission) error {
		camera := recordOf(*submission)
		camera.Zones = zones
		return camera.attach(submission)
	})
}

func checkZones(zones []audience.Zone) error {
	if len(zones) > maxZones {
		return fmt.Errorf("a camera may have at most %d zones", maxZones)
	}
	taken := map[string]bool{}
	for _, zone := range zones {
		if err := checkName("zone", zone.Name); err != nil {
			return err
		}
		if err := zone.Validate(); err != nil {
			return fmt.Errorf("the zone %q: %w", zone.Name, err)
		}
		if taken[zone.Name] {
			return fmt.Errorf("two zones are named %q; give each its own name", zone.Name)
		}
		taken[zone.Name] = true
	}
	return nil
}

// describeZones adds the faces that are in them now. The camera is nil if it lives elsewhere.
func (f *figures) describeZones(zones []audience.Zone, of *camera.Camera) (described []api.Zone) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, zone := range zones {
		now := api.Zone{Zone: zone}
		if counter := f.counters[of]; counter != nil {
			if faces, known := counter.InView(zone.Name, time.Now()); known {
				now.Faces = &faces
			}
		}
		described = append(described, now)
	}
	return described
}
