package appliance

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/alert"
	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const alertsFile = "alerts.json"

// openAlerts comes once all that it watches has started.
func (a *Appliance) openAlerts() (err error) {
	if a.Desk, err = alert.Open(a.path(alertsFile), a.options.Name); err != nil {
		return err
	}
	a.onClose(a.Desk.Close)
	a.background(func(ctx context.Context) { every(ctx, time.Second, func() { a.Update(time.Now(), a.troubles()) }) })
	return nil
}

func (a *Appliance) troubles() (all []alert.Trouble) {
	for _, camera := range a.Cameras() {
		all = append(all, troublesOf(camera)...)
	}
	for _, cluster := range a.Clusters() {
		if cluster.Load.State != api.LoadOK {
			message := fmt.Sprintf("The cluster %q is overloaded. %s", cmp.Or(cluster.Name, cluster.ID), cluster.Load.Advice)
			all = append(all, alert.Trouble{Kind: api.ClusterOverloaded, Subject: cluster.ID, Message: message})
		}
	}
	for _, problem := range a.recordings.Status().Problems {
		trouble := alert.Trouble{Kind: api.DiskTrouble, Subject: problem.Subject, Message: problem.Message}
		if problem.Kind == record.NearlyFull {
			trouble.Kind = api.DiskFilling
		}
		all = append(all, trouble)
	}
	if failure := a.figures.failure.Load(); failure != nil {
		message := fmt.Sprintf("The audience figures cannot be saved: %v. Check the disk that holds the data folder.", *failure)
		all = append(all, alert.Trouble{Kind: api.DiskTrouble, Subject: figuresFile, Message: message})
	}
	return all
}

// troublesOf finds none in a camera that is paused, which is how the operator says that it is not needed.
func troublesOf(camera api.Camera) (all []alert.Trouble) {
	if camera.Paused || camera.State == api.CameraElsewhere {
		return nil
	}
	if camera.State != api.CameraLive {
		// Nothing has failed yet while a camera awaits its first video, but one that was down before a restart still is.
		return []alert.Trouble{{
			Kind: api.CameraDown, Subject: camera.Name, Unsure: camera.State != api.CameraFailed && camera.FramesReceived == 0,
			Message: fmt.Sprintf("The camera %q is down: %s.", camera.Name, cmp.Or(camera.Error, "nothing is sending to it")),
		}}
	}
	for _, zone := range camera.Zones {
		trouble := alert.Trouble{Kind: api.ZoneOverLimit, Subject: camera.Name + "/" + zone.Name, Unsure: zone.Faces == nil}
		if zone.Limit == 0 || zone.Faces != nil && *zone.Faces <= zone.Limit {
			continue
		}
		if zone.Faces != nil {
			trouble.Message = fmt.Sprintf("The zone %q of %q has %d faces in view, over its limit of %d.", zone.Name, camera.Name, *zone.Faces, zone.Limit)
		}
		all = append(all, trouble)
	}
	return all
}
