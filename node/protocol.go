// Package node is what runs on each machine that lends its cores: a supervisor, which holds a link to every
// appliance of its site, and a worker, which the supervisor restarts when native code takes it down.
package node

import (
	"encoding/json"
	"fmt"

	"github.com/mobilestorm/mobilestorm/node/link"
)

// ProtocolVersion changes whenever nodes and appliances of two builds could misunderstand each other.
// Hello's Protocol field and Control's Refusal never change, so that they can always say so.
const ProtocolVersion = 1

// The channels of a link between a node and an appliance.
const (
	ControlChannel  = 0
	PipelineChannel = 1
)

// Native is the kind of node that "mobilestorm node" is.
const Native = "native"

// MaxExecutors is the most cores that one node may offer.
const MaxExecutors = 256

// Hello is a node's first message.
type Hello struct {
	Protocol  int    `json:"protocol"`
	Cluster   string `json:"cluster"`
	Token     string `json:"token"`
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	Executors int    `json:"executors"`
	// Detector must be the appliance's, or a face would come and go as GOPs change nodes.
	Detector string `json:"detector"`
}

// Control is any later message on the control channel. One field is set.
type Control struct {
	// Site, from an appliance, welcomes the node and lists the addresses of the site's other appliances.
	// It is sent again when they change.
	Site *Site `json:"site,omitempty"`
	// Refusal, from an appliance, is its last message.
	Refusal *Refusal `json:"refusal,omitempty"`
	// RestartWorker, from an appliance, says that the worker hangs.
	RestartWorker bool `json:"restart_worker,omitempty"`

	// WorkerUp says that a new worker, with no tasks, is at the end of the pipeline channel.
	WorkerUp bool `json:"worker_up,omitempty"`
	// WorkerDown says how the worker ended.
	WorkerDown string  `json:"worker_down,omitempty"`
	Health     *Health `json:"health,omitempty"`
	// Leave says that the node is not coming back.
	Leave bool `json:"leave,omitempty"`
}

// Site is where else a node should connect.
type Site struct {
	Others []string `json:"others"`
}

// Refusal is why an appliance will not have a node.
type Refusal struct {
	Reason string `json:"reason"`
	// Temporary says that the same request may succeed later.
	Temporary bool `json:"temporary,omitempty"`
}

func (r *Refusal) Error() string { return "the appliance refused this node: " + r.Reason }

// Health holds the readings that a node has. All but Temperature, in degrees Celsius, are percentages.
type Health struct {
	CPU         *float64 `json:"cpu,omitempty"`
	Memory      *float64 `json:"memory,omitempty"`
	Battery     *float64 `json:"battery,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
}

// Listen reads a link until it ends or a handler fails. Messages on the control channel are JSON for a C.
func Listen[C any](conn *link.Conn, onControl func(C) error, onMessage func(channel uint32, message []byte) error) error {
	for {
		channel, message, err := conn.Receive()
		if err != nil {
			return err
		}
		if channel != ControlChannel {
			err = onMessage(channel, message)
		} else if control := new(C); json.Unmarshal(message, control) != nil {
			err = fmt.Errorf("it sent a control message that is not a %T", *control)
		} else {
			err = onControl(*control)
		}
		if err != nil {
			return err
		}
	}
}
