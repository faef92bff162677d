package admin

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (p *page) cameras(cameras []api.Camera) {
	list(p, cameras, `There are no cameras. Add one with "mobilestorm camera add".`,
		row{"CAMERA", "CLUSTER", "SOURCE", "STATE", "INPUT FPS", "FPS", "LATENCY", "FACES", "VIEWERS", "NOTE"}, func(c api.Camera) row {
			figures := row{absent, absent, absent, absent, absent}
			if c.State == api.CameraLive {
				figures = row{rate(c.InputFPS), rate(c.FPS), fmt.Sprintf("%.0f ms", c.LatencyMS), strconv.Itoa(c.Faces), strconv.Itoa(c.Viewers)}
			}
			return append(append(row{c.Name, c.Cluster, c.Source, cameraState(c)}, figures...), cmp.Or(c.Error, c.HomeURL))
		})
}

func cameraState(c api.Camera) string {
	state := string(c.State)
	if c.Paused {
		state += ", paused"
	}
	if c.Record {
		state += ", recording"
	}
	if c.Privacy {
		state += ", private"
	}
	return state
}

func cameraSettings(c api.Camera) string {
	settings := fmt.Sprintf("%s mode, lookahead %g s, max delay %g s", c.Mode, c.Lookahead, c.MaxDelay)
	if c.MinFace > 0 {
		settings += fmt.Sprintf(", faces from %.3g%%", c.MinFace*100)
	}
	if c.Priority > 1 {
		settings += fmt.Sprintf(", priority %d", c.Priority)
	}
	if c.Dispatch == api.ByShuffle {
		settings += ", equal shares"
	}
	state := map[bool]string{true: "on", false: "off"}
	settings += fmt.Sprintf(", attributes %s, sound %s, privacy %s", state[c.Attributes], state[c.Sound], state[c.Privacy])
	if len(c.Areas) > 0 {
		settings += fmt.Sprintf(", areas to blur in privacy mode %v", c.Areas)
	}
	return settings
}

func (p *page) camera(c api.Camera) {
	facts := []row{
		{"Camera", c.Name}, {"Cluster", c.Cluster}, {"Source", strings.TrimSpace(c.Source + " " + c.URL)},
		{"State", cameraState(c)}, {"Error", c.Error}, {"Home", c.HomeURL}, {"Settings", cameraSettings(c)},
		{"Trusted", c.Trusted.Summary},
	}
	if c.State == api.CameraLive {
		facts = append(facts,
			row{"Video", fmt.Sprintf("%s, %dx%d, %s fps", c.Codec, c.Width, c.Height, rate(c.InputFPS))},
			row{"Analysing", fmt.Sprintf("%s fps, latency %.0f ms", rate(c.FPS), c.LatencyMS)},
			row{"Faces", strconv.Itoa(c.Faces)},
			row{"Viewers", fmt.Sprintf("%d, %.0f ms behind the camera", c.Viewers, c.DelayMS)},
			row{"Outgoing", fmt.Sprintf("%s Mbit/s, viewers at the low rate: %d", rate(c.OutgoingMbps), c.LowRateViewers)})
	}
	if c.FramesReceived > 0 {
		facts = append(facts,
			row{"Frames", fmt.Sprintf("%d received, %d analysed, %d skipped", c.FramesReceived, c.FramesAnalysed, c.FramesSkipped)},
			row{"Replays", fmt.Sprint(c.Replays)})
	}
	p.facts(append(facts, signalFacts(c)...)...)
	p.topology(c.Topology)
	p.cameraLinks(c)
}

func (p *page) topology(t api.Topology) {
	if len(t.Components) == 0 {
		return
	}
	rows := []row{{"COMPONENT", "TASKS", "FAILURES", "INPUT"}}
	for _, component := range t.Components {
		var inputs []string
		for _, edge := range t.Edges {
			if edge.To == component.Name {
				inputs = append(inputs, fmt.Sprintf("%s/s from %s by %s", rate(edge.Rate), edge.From, edge.Grouping))
			}
		}
		rows = append(rows, row{component.Name, strconv.Itoa(component.Tasks), fmt.Sprint(component.Failures), cmp.Or(strings.Join(inputs, "; "), absent)})
	}
	p.gap()
	p.table(rows)
}

func (p *page) cameraLinks(c api.Camera) {
	p.gap()
	p.facts(
		row{"Watch in a browser", c.ViewerURL}, row{"Watch by WHEP", c.WHEPURL},
		row{"Rendered, by RTSP", c.RenderedRTSPURL}, row{"Rendered, by WHEP", c.RenderedWHEPURL}, row{"Snapshot", c.SnapshotURL},
		row{"Publish by RTSP", c.RTSPPublishURL}, row{"Publish by WHIP", c.WHIPURL}, row{"Publish from a phone", c.CameraPageURL})
	p.qr(c.CameraPageURL)
}
