package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func metricsHandler(appliance Appliance) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		applianceCollector{appliance},
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// applianceCollector reads, at each scrape, the same figures that the API gives.
type applianceCollector struct{ appliance Appliance }

// Describe declares nothing, since the metrics come and go with cameras and nodes.
func (applianceCollector) Describe(chan<- *prometheus.Desc) {}

func (c applianceCollector) Collect(out chan<- prometheus.Metric) {
	all := series{out: out, descriptions: map[string]*prometheus.Desc{}}
	status := c.appliance.Status()
	all.with("version", status.Version).with("detector", status.Detector).with("store", status.Store).
		gauge("info", "Always 1.", 1)
	all.gauge("notices", "Notices that the operator should read.", float64(len(status.Notices)))
	all.gauge("viewer_budget_bits_per_second", "What viewers may take before new ones get a low rate.", status.BudgetMbps*1e6)
	for _, appliance := range status.Appliances {
		if appliance.Self {
			all.flag("leader", "1 if this appliance is Nimbus.", appliance.Leader)
		}
	}
	for _, camera := range c.appliance.Cameras() {
		// A camera is reported by its home alone, so that a sum over appliances counts it once.
		if camera.State != api.CameraElsewhere {
			collectCamera(all.with("cluster", camera.Cluster).with("camera", camera.Name), camera)
		}
	}
	for _, cluster := range c.appliance.Clusters() {
		collectCluster(all.with("cluster", cluster.ID), cluster)
	}
}

func collectCamera(s series, camera api.Camera) {
	s.flag("camera_live", "1 while video arrives.", camera.State == api.CameraLive)
	s.flag("camera_paused", "1 while analysis is paused.", camera.Paused)
	s.gauge("camera_input_fps", "Frames received per second.", camera.InputFPS)
	s.gauge("camera_fps", "Frames analysed per second.", camera.FPS)
	s.gauge("camera_latency_seconds", "95th percentile of the time from a frame's arrival to its result.", camera.LatencyMS/1000)
	s.gauge("camera_delay_seconds", "How far viewers are behind the camera.", camera.DelayMS/1000)
	s.gauge("camera_faces", "Faces in the latest frame.", float64(camera.Faces))
	s.gauge("camera_viewers", "Viewers connected.", float64(camera.Viewers))
	s.gauge("camera_low_rate_viewers", "Viewers who get the low-rate rendition.", float64(camera.LowRateViewers))
	s.gauge("camera_renditions", "Encoders that run for viewers.", float64(camera.Renditions))
	s.flag("camera_privacy", "1 in privacy mode.", camera.Privacy)
	s.counter("camera_sent_bytes_total", "Video and sound sent to viewers.", camera.BytesSent)
	s.counter("camera_frames_received_total", "Frames received.", camera.FramesReceived)
	s.counter("camera_frames_analysed_total", "Frames analysed.", camera.FramesAnalysed)
	s.counter("camera_frames_skipped_total", "Frames shed or given up.", camera.FramesSkipped)
	s.counter("camera_replays_total", "GOPs sent again.", camera.Replays)
	for _, component := range camera.Topology.Components {
		s := s.with("component", component.Name)
		s.gauge("component_tasks", "Tasks that run a spout or bolt.", float64(component.Tasks))
		s.counter("component_failures_total", "Failures of a spout or bolt.", component.Failures)
	}
	for _, edge := range camera.Topology.Edges {
		s.with("from", edge.From).with("to", edge.To).gauge("edge_tuples_per_second", "Tuples per second on an edge.", edge.Rate)
	}
}

func collectCluster(s series, cluster api.Cluster) {
	s.gauge("cluster_size", "Nodes to give work to, or 0 for all, or -1 for auto.", float64(cluster.Size))
	s.gauge("cluster_fps", "Frames analysed per second.", cluster.FPS)
	s.gauge("cluster_load_ratio", "Share of the nodes' time that the cameras ask for.", cluster.Load.Percent/100)
	s.gauge("cluster_nodes_needed", "Further nodes that would bring back full service.", float64(cluster.Load.NodesNeeded))
	for _, state := range []api.LoadState{api.LoadOK, api.LoadLean, api.LoadShedding} {
		s.with("state", string(state)).flag("cluster_load_state", "1 for the service that is being given.", cluster.Load.State == state)
	}
	counts := map[api.NodeState]float64{api.NodeBusy: 0, api.NodeFree: 0, api.NodePaused: 0, api.NodeLost: 0}
	for _, node := range cluster.Nodes {
		counts[node.State]++
		collectNode(s.with("node", node.Name).with("node_id", node.ID), node)
	}
	for state, count := range counts {
		s.with("state", string(state)).gauge("cluster_nodes", "Nodes in each state.", count)
	}
}

func collectNode(s series, node api.Node) {
	s.flag("node_up", "1 unless the node is suspect or lost.", node.State != api.NodeLost && !node.Suspect)
	s.gauge("node_executors", "Executors offered.", float64(node.Executors))
	s.gauge("node_fps", "Frames analysed per second.", node.FPS)
	s.reading("node_capacity_fps", "Frames per second that the node could analyse.", node.CapacityFPS, 1)
	s.reading("node_cpu_ratio", "Share of CPU in use.", node.CPU, 100)
	s.reading("node_memory_ratio", "Share of memory in use.", node.Memory, 100)
	s.reading("node_battery_ratio", "Share of battery left.", node.Battery, 100)
	s.reading("node_temperature_celsius", "Temperature.", node.Temperature, 1)
	s.reading("node_rtt_seconds", "Round-trip time to the node.", node.RTTMS, 1000)
}

// series writes metrics that share labels.
type series struct {
	out           chan<- prometheus.Metric
	names, values []string
	// descriptions are costly to make, and shared by all the series of a scrape.
	descriptions map[string]*prometheus.Desc
}

func (s series) with(name, value string) series {
	// Nodes choose their own names, and Prometheus refuses a label that is not UTF-8.
	value = strings.ToValidUTF8(value, "\uFFFD")
	s.names, s.values = append(slices.Clip(s.names), name), append(slices.Clip(s.values), value)
	return s
}

func (s series) write(kind prometheus.ValueType, name, help string, value float64) {
	if s.descriptions[name] == nil {
		s.descriptions[name] = prometheus.NewDesc("mobilestorm_"+name, help, s.names, nil)
	}
	s.out <- prometheus.MustNewConstMetric(s.descriptions[name], kind, value, s.values...)
}

func (s series) gauge(name, help string, value float64) {
	s.write(prometheus.GaugeValue, name, help, value)
}

func (s series) counter(name, help string, value uint64) {
	s.write(prometheus.CounterValue, name, help, float64(value))
}

func (s series) flag(name, help string, set bool) {
	value := 0.0
	if set {
		value = 1
	}
	s.gauge(name, help, value)
}

// reading converts to Prometheus's base unit, and leaves out what a node does not measure.
func (s series) reading(name, help string, value *float64, perUnit float64) {
	if value != nil {
		s.gauge(name, help, *value/perUnit)
	}
}
