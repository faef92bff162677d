package appliance

import (
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const weakDetector = "This build has the BlazeFace detector, which is slower than YuNet and misses faces under a tenth of the " +
	"picture, so it offers no privacy mode. To get YuNet, run make again with access to huggingface.co, or with MODELS= set to a folder that has it."

// Status describes this appliance and those that share its store.
func (a *Appliance) Status() api.Status {
	view := a.view()
	status := api.Status{Version: a.options.Version, Store: "embedded", Notices: []string{}, Appliances: []api.Appliance{}}
	if status.Detector, _ = assets.Detector(); status.Detector == facedetect.BlazeFace {
		status.Notices = append(status.Notices, weakDetector)
	}
	a.cameras.budget.Describe(&status)
	if len(a.options.ZooKeeper) > 0 {
		status.Store = "zookeeper"
	}
	if !view.Online {
		status.Notices = append(status.Notices, storeDown+".")
	}
	status.Notices = append(status.Notices, a.venueNotices()...)
	status.Notices = append(status.Notices, a.recordingNotices()...)
	for _, other := range view.Appliances {
		status.Appliances = append(status.Appliances, api.Appliance{
			ID: other.ID, Name: other.Name, Site: other.Site, URL: "https://" + other.Address,
			Leader: view.Online && other.ID == view.Leader, Self: other.ID == a.id,
		})
	}
	return status
}
