package api

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// DefaultCluster is the id of the cluster that every appliance starts with.
const DefaultCluster = "default"

// Size is the number of nodes that a cluster gives work to. In JSON it is a number, "all" or "auto".
type Size int

const (
	// AllNodes is the size that gives work to every node.
	AllNodes Size = 0
	// AutoSize gives work to the fewest nodes that keep the deadlines and could lose one.
	AutoSize Size = -1
)

// ParseSize reads a size as an operator types it.
func ParseSize(text string) (Size, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "all") {
		return AllNodes, nil
	}
	if strings.EqualFold(text, "auto") {
		return AutoSize, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 {
		return 0, fmt.Errorf(`size must be "all", "auto" or a whole number from 1, not %q`, text)
	}
	return Size(count), nil
}

func (s Size) String() string {
	switch s {
	case AllNodes:
		return "all"
	case AutoSize:
		return "auto"
	default:
		return strconv.Itoa(int(s))
	}
}

// MarshalJSON writes a number or a word.
func (s Size) MarshalJSON() ([]byte, error) {
	if s <= AllNodes {
		return json.Marshal(s.String())
	}
	return json.Marshal(int(s))
}

// UnmarshalJSON reads a number or a word.
func (s *Size) UnmarshalJSON(data []byte) (err error) {
	*s, err = ParseSize(strings.Trim(string(data), `"`))
	return err
}

// NewCluster asks for a cluster.
type NewCluster struct {
	Name string `json:"name,omitempty"`
}

// ClusterChange is a PATCH of a cluster.
type ClusterChange struct {
	Size *Size `json:"size,omitempty"`
	// RequireApproval keeps nodes that join from now on idle until the operator approves them.
	RequireApproval *bool `json:"require_approval,omitempty"`
}

// NodeChange is a PATCH of a node.
type NodeChange struct {
	// Approved lets a node that waits for approval work, or makes it wait again.
	Approved *bool `json:"approved,omitempty"`
	// Trusted lets it work on cameras in privacy mode, whose clear video it then sees.
	Trusted *bool `json:"trusted,omitempty"`
	// Storage lets it keep recordings, of every camera. It must be native, and offer a disk.
	Storage *bool `json:"storage,omitempty"`
	// Paused gives it no more work.
	Paused *bool `json:"paused,omitempty"`
}

// Cluster is a set of nodes that share its cameras' work.
type Cluster struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size Size   `json:"size"`
	// RequireApproval is as in [ClusterChange].
	RequireApproval bool `json:"require_approval"`
	// JoinURL is /join#INVITATION, and is what "mobilestorm node --join" takes.
	JoinURL string  `json:"join_url"`
	FPS     float64 `json:"fps"`
	Nodes   []Node  `json:"nodes"`
	Load    Load    `json:"load"`
}

// LoadState says what a cluster is giving up.
type LoadState string

// Service is given up in this order.
const (
	LoadOK LoadState = "ok"
	// LoadLean scans less often.
	LoadLean LoadState = "lean"
	// LoadShedding also leaves whole GOPs unanalysed.
	LoadShedding LoadState = "shedding"
)

// Load sets the cameras of this appliance against the nodes that are given work.
type Load struct {
	// Percent is the share of the nodes' time that the cameras ask for, and may pass 100.
	Percent float64   `json:"percent"`
	State   LoadState `json:"state"`
	// NodesNeeded is how many more, like the present ones, would bring back full service.
	NodesNeeded int `json:"nodes_needed"`
	// Advice says what is being given up and what to do, and is empty while all is well.
	Advice string `json:"advice"`
	// Cameras are those that get less than full service.
	Cameras []CameraLoad `json:"cameras"`
}

// CameraLoad is a camera that is scanned less often.
type CameraLoad struct {
	Name string `json:"name"`
	// ShedPercent is the share of its recent video that was not analysed at all.
	ShedPercent float64 `json:"shed_percent"`
}

// NodeState is a node's state in a word.
type NodeState string

// The states of a node.
const (
	NodeBusy NodeState = "busy"
	NodeFree NodeState = "free"
	// NodePaused is held back by the operator or by itself. Its Reason says which.
	NodePaused NodeState = "paused"
	NodeLost   NodeState = "lost"
)

// Node is one machine of a cluster. Readings that it does not have are null.
type Node struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Kind  string    `json:"kind"`
	State NodeState `json:"state"`
	// Reason says why it is busy or idle, as a sentence.
	Reason string `json:"reason"`
	// Approved, Trusted, Storage and Paused are as in [NodeChange].
	Approved bool `json:"approved"`
	Trusted  bool `json:"trusted"`
	Storage  bool `json:"storage"`
	Paused   bool `json:"paused"`
	// OffersStorage is true for a connected node that was started with --storage.
	OffersStorage bool `json:"offers_storage"`
	// Decoder is the one in use. Codecs are those that it can decode, and null for all.
	Decoder string   `json:"decoder"`
	Codecs  []string `json:"codecs"`
	// Suspect is true while a node that is not yet lost has stopped answering or making progress.
	Suspect bool `json:"suspect"`
	// Appliance is true for an appliance's own executors, which cannot be removed.
	Appliance bool    `json:"appliance"`
	Executors int     `json:"executors"`
	FPS       float64 `json:"fps"`
	// CapacityFPS is the measured speed: what all its executors could do of the present work,
	// or of the built-in sample until it has had any.
	CapacityFPS *float64 `json:"capacity_fps"`
	// CPU, Memory and Battery are percentages.
	CPU     *float64 `json:"cpu"`
	Memory  *float64 `json:"memory"`
	Battery *float64 `json:"battery"`
	// Charging is true while a battery is plugged in. Otherwise the node stops at BatteryFloor.
	Charging     bool `json:"charging"`
	BatteryFloor int  `json:"battery_floor"`
	// Temperature is in degrees Celsius.
	Temperature *float64 `json:"temperature"`
	RTTMS       *float64 `json:"rtt_ms"`
	Tasks       []Task   `json:"tasks"`
}

// Task is one component of a camera's topology on one executor.
type Task struct {
	Camera    string `json:"camera"`
	Component string `json:"component"`
	Executor  int    `json:"executor"`
}

// Activity is a cluster's recent past, as this appliance saw it. Each list has its oldest entry first.
type Activity struct {
	// Samples holds one a second for the last five minutes.
	Samples []Sample `json:"samples"`
	GOPs    []GOP    `json:"gops"`
	Events  []Event  `json:"events"`
}

// Sample is a cluster's throughput at one moment.
type Sample struct {
	Time time.Time `json:"time"`
	// Size counts the nodes that were busy.
	Size     int     `json:"size"`
	InputFPS float64 `json:"input_fps"`
	FPS      float64 `json:"fps"`
}

// GOP says who analysed one group of pictures.
type GOP struct {
	Time   time.Time `json:"time"`
	Camera string    `json:"camera"`
	Number uint64    `json:"number"`
	Frames int       `json:"frames"`
	// Node is the name of the node that finished it, and empty if it was skipped.
	Node     string `json:"node"`
	NodeID   string `json:"node_id"`
	Attempts int    `json:"attempts"`
}

// EventKind sorts the lines of a cluster's log.
type EventKind string

// The kinds of event.
const (
	EventJoined  EventKind = "joined"
	EventLeft    EventKind = "left"
	EventSuspect EventKind = "suspect"
	EventLost    EventKind = "lost"
	EventPaused  EventKind = "paused"
	EventResized EventKind = "resized"
	EventReplay  EventKind = "replay"
	EventFailure EventKind = "failure"
)

// Event is one line of a cluster's log.
type Event struct {
	Time    time.Time `json:"time"`
	Kind    EventKind `json:"kind"`
	Message string    `json:"message"`
}
