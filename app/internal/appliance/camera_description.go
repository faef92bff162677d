package appliance

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/codec/rtsp"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (a *Appliance) describeCamera(topology *nimbus.TopologyView, trusted trustedPool) api.Camera {
	record := recordOf(topology.Submission)
	settings := record.settings()
	camera := api.Camera{
		Name: topology.Name, Cluster: topology.Cluster, Source: record.source(), URL: record.Config.URL, Paused: topology.Paused,
		Mode: string(settings.Mode), MinFace: settings.MinFace,
		Lookahead: settings.Lookahead.Seconds(), MaxDelay: record.maxDelay().Seconds(),
		Attributes: settings.Attributes, Priority: max(record.Config.Priority, 1), Dispatch: cmp.Or(record.Config.Dispatch, api.ByDeadline),
		Privacy: record.private(), Areas: record.Config.Areas, Sound: config.IsOn(record.Config.Sound), Record: config.IsOn(record.Config.Record),
		InputFPS: a.rates.of(measure{kind: cameraReceived, subject: topology.Name}),
		FPS:      a.rates.of(measure{kind: cameraAnalysed, subject: topology.Name}),
	}
	camera.Trusted = trusted.capacityFor(camera)
	if camera.Source == pullSource {
		camera.URL = rtsp.Redact(camera.URL)
	}
	running, here := a.cameras.all()[topology.Name]
	camera.Topology = a.describeTopology(topology, running.Camera)
	camera.Zones = a.figures.describeZones(record.Zones, running.Camera)

	switch home, alive := a.view().Appliance(topology.Placement.Home); {
	case here:
		running.Describe(&camera)
		if camera.Source == fileSource {
			camera.Signal.Advice = nil // A file has no settings to change.
		}
		addLinks(&camera, record, a.where.guestURL(), a.where.rtspAddress())
	case topology.Placement.Home == a.id:
		camera.State = api.CameraConnecting
	case alive:
		camera.State, camera.HomeURL = api.CameraElsewhere, "https://"+home.Address
		addLinks(&camera, record, camera.HomeURL, home.RTSPAddress)
	default:
		camera.State, camera.Error = api.CameraFailed, a.whereIs(topology)
	}
	return camera
}

// describeTopology takes nil for a camera that is not running here.
func (a *Appliance) describeTopology(topology *nimbus.TopologyView, running *camera.Camera) (described api.Topology) {
	failures := map[string]uint64{}
	if running != nil {
		for _, task := range running.Tasks() {
			failures[task.Component] += task.Failures
		}
	}
	for _, component := range topology.Topology.Components {
		tasks := len(topology.Placement.Slots[component.Name])
		if component.Home {
			tasks = 1
		}
		described.Components = append(described.Components, api.Component{Name: component.Name, Tasks: tasks, Failures: failures[component.Name]})
		for _, input := range component.Inputs {
			if input.Stream == pipeline.DefaultStream {
				described.Edges = append(described.Edges, api.Edge{
					From: input.From, To: component.Name, Grouping: string(input.Grouping),
					Rate: a.rates.of(measure{edgeTuples, topology.Name, input.From, component.Name}),
				})
			}
		}
	}
	return described
}

func addLinks(camera *api.Camera, record cameraRecord, base, rtspAddress string) {
	name := url.PathEscape(camera.Name)
	camera.ViewerURL = fmt.Sprintf("%s/watch/%s#%s", base, name, record.ViewerKey)
	camera.WHEPURL = fmt.Sprintf("%s/whep/%s?key=%s", base, name, record.ViewerKey)
	camera.RenderedWHEPURL = fmt.Sprintf("%s&video=%s", camera.WHEPURL, play.Rendered)
	camera.RenderedRTSPURL = rtsp.PublishURL(rtspAddress, camera.Name, record.ViewerKey)
	camera.SnapshotURL = fmt.Sprintf("%s/snapshot/%s?key=%s", base, name, record.ViewerKey)
	if camera.Source == pushSource {
		camera.CameraPageURL = fmt.Sprintf("%s/camera/%s#%s", base, name, record.PublishKey)
		camera.WHIPURL = fmt.Sprintf("%s/whip/%s?key=%s", base, name, record.PublishKey)
		camera.RTSPPublishURL = rtsp.PublishURL(rtspAddress, camera.Name, record.PublishKey)
	}
}
