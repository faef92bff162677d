package api

import "time"

// NewTopology submits a user's topology.
type NewTopology struct {
	// Module is its code, as WebAssembly.
	Module []byte
	// JSON, if given, is the topology to run with that code, in place of the one that the code declares.
	JSON []byte
	// Name, if given, replaces the topology's own.
	Name string
}

// TopologyChange is a PATCH of a topology.
type TopologyChange struct {
	Paused *bool `json:"paused,omitempty"`
	// Tasks rebalances it: each bolt that is named may then run on this many executors, or on all with zero.
	Tasks map[string]int `json:"tasks,omitempty"`
}

// TopologyKind says whose a topology is.
type TopologyKind string

// The kinds of topology.
const (
	CameraTopology TopologyKind = "camera"
	JobTopology    TopologyKind = "job"
	UsersTopology  TopologyKind = "user"
)

// TopologyState is a topology's state in a word.
type TopologyState string

// The states of a topology.
const (
	// TopologyWaiting has a bolt with no task: there is no node, or none has loaded its code yet.
	TopologyWaiting TopologyState = "waiting"
	TopologyRunning TopologyState = "running"
	TopologyPaused  TopologyState = "paused"
	// TopologyFinished has spouts that have all come to their end.
	TopologyFinished TopologyState = "finished"
	TopologyFailed   TopologyState = "failed"
	// TopologyElsewhere lives on another appliance, which has its figures.
	TopologyElsewhere TopologyState = "elsewhere"
)

// Graph is any topology with its figures.
type Graph struct {
	Name    string        `json:"name"`
	Cluster string        `json:"cluster"`
	Kind    TopologyKind  `json:"kind"`
	State   TopologyState `json:"state"`
	// Error says why it has failed, or where it lives.
	Error string `json:"error,omitempty"`
	// Code is the SHA-256 of a user's module.
	Code   string `json:"code,omitempty"`
	Finite bool   `json:"finite"`
	// Components come in the order that tuples flow.
	Components []GraphComponent `json:"components"`
	Edges      []GraphEdge      `json:"edges"`
}

// GraphComponent is a spout or bolt. Rates are per second.
type GraphComponent struct {
	Name  string `json:"name"`
	Spout bool   `json:"spout"`
	// Home is true for one that runs on the appliance, with one task.
	Home bool `json:"home"`
	// Tasks is how many it has, and MostTasks how many it asks for, where zero is all.
	Tasks     int `json:"tasks"`
	MostTasks int `json:"most_tasks"`
	// Nodes names those that its tasks are on.
	Nodes    []string `json:"nodes"`
	Received float64  `json:"received"`
	Emitted  float64  `json:"emitted"`
	// LatencyMS is a bolt's mean time for a tuple. A spout's runs until all that came of a tuple or group is done.
	LatencyMS float64 `json:"latency_ms"`
	// Capacity is the share of its time that the busiest task works. Near 1, the bolt needs more tasks.
	Capacity float64 `json:"capacity"`
	// Errors counts its errors and crashes, and Replays the tuples that a spout was told had failed.
	Errors  uint64 `json:"errors"`
	Replays uint64 `json:"replays"`
	// LastError is kept for users' components.
	LastError *ComponentError `json:"last_error,omitempty"`
}

// ComponentError is an error of a user's code.
type ComponentError struct {
	Time    time.Time `json:"time"`
	Node    string    `json:"node"`
	Message string    `json:"message"`
}

// GraphEdge is one input of a bolt.
type GraphEdge struct {
	Edge
	Stream string `json:"stream,omitempty"`
}

// Output is a tuple that reached one of a topology's outputs.
type Output struct {
	Time   time.Time `json:"time"`
	Output string    `json:"output"`
	Key    string    `json:"key,omitempty"`
	// Text is the payload if that is UTF-8. Otherwise Bytes is, in base64.
	Text  string `json:"text,omitempty"`
	Bytes []byte `json:"bytes,omitempty"`
}
