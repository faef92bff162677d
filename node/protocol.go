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
const ProtocolVersion = 2

// The channels of a link between a node and an appliance.
const (
	ControlChannel  = 0
	PipelineChannel = 1
	// StorageChannel carries an appliance's requests to a storage node, and their answers.
	StorageChannel = 2
)

// StorageHead is the length of the number that starts such a request, and its answer.
const StorageHead = 8

// The kinds of node.
const (
	Native  = "native"
	Browser = "browser"
)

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
	// Codecs are those that it can decode, by FFmpeg's names. None means all.
	Codecs []string `json:"codecs,omitempty"`
	// BatteryFloor is the percentage at which it stops working, unless it is charging.
	BatteryFloor int `json:"battery_floor,omitempty"`
	// Storage offers a disk for recordings. The operator decides whether it is used.
	Storage bool `json:"storage,omitempty"`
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
	// Duty comes from an appliance when it changes, once a second at most.
	Duty *Duty `json:"duty,omitempty"`

	// WorkerUp says that a new worker, with no tasks, is at the end of the pipeline channel.
	WorkerUp bool `json:"worker_up,omitempty"`
	// WorkerDown says how the worker ended.
	WorkerDown string `json:"worker_down,omitempty"`
	// Resting says why the node has stopped its worker and hands its work back. It lasts until WorkerUp.
	Resting string  `json:"resting,omitempty"`
	Health  *Health `json:"health,omitempty"`
	// Leave says that the node is not coming back.
	Leave bool `json:"leave,omitempty"`
}

// Duty is what an appliance tells a node's owner about the node's part in the cluster.
type Duty struct {
	// Idle says why it gets no work, as a sentence. It is empty while it does.
	Idle string `json:"idle,omitempty"`
	// Frames counts those that it has analysed for this appliance.
	Frames uint64 `json:"frames"`
	// Share is its part of the cluster's present work, from 0 to 1.
	Share float64 `json:"share"`
}

// Site is where else a node should connect.
type Site struct {
	Others []string `json:"others"`
}

// Refusal is why an appliance will not have a node.
type Refusal struct { //nolint:errname // It is a message of the protocol first.
	Reason string `json:"reason"`
	// Temporary says that the same request may succeed later.
	Temporary bool `json:"temporary,omitempty"`
}

func (r *Refusal) Error() string { return "the appliance refused this node: " + r.Reason }

// Health holds the readings that a node has. Temperature is in degrees Celsius, and the other numbers are percentages.
type Health struct {
	CPU         *float64 `json:"cpu,omitempty"`
	Memory      *float64 `json:"memory,omitempty"`
	Battery     *float64 `json:"battery,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	// Charging is true while a node with a battery is plugged in.
	Charging bool `json:"charging,omitempty"`
	// Decoder is the decoder in use, as its worker names it.
	Decoder string `json:"decoder,omitempty"`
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
