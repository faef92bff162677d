// Package nimbus keeps clusters, nodes and topologies in the store, and decides where tasks live.
//
// Every appliance has a [Directory]. The one that the store elects also runs [Plan] and writes what it says.
// Nimbus has no state of its own, so any appliance can take over at any moment.
package nimbus

import (
	"encoding/json"
	"slices"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// The store's tree. An entry marked * is ephemeral. No cluster's id begins with an underscore.
//
//	_authority                            the certificate authority
//	_appliances/<id> *                    Appliance
//	_readings/<appliance> *               Readings
//	<cluster>                             Cluster
//	<cluster>/members/<node>              Member
//	<cluster>/nodes/<node>@<appliance> *  Presence
//	<cluster>/topologies/<name>           Submission
//	<cluster>/assignments                 the ids of the nodes that are given work
//	<cluster>/assignments/<name>          Placement
const (
	authorityPath  = "_authority"
	appliancesPath = "_appliances"
	readingsPath   = "_readings"

	membersFolder     = "members"
	nodesFolder       = "nodes"
	topologiesFolder  = "topologies"
	assignmentsFolder = "assignments"
)

// Appliance is a running "mobilestorm serve".
type Appliance struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Site is shared by appliances that can reach the same cameras and nodes.
	Site string `json:"site"`
	// Address is the host and port of its HTTPS listener, which nodes also dial.
	Address string `json:"address"`
	// RTSPAddress is where cameras push to it.
	RTSPAddress string `json:"rtsp_address"`
	// Node is the id that its own executors have as a node.
	Node string `json:"node"`
}

// AutoSize gives work to the fewest nodes that carry the load.
const AutoSize = -1

// Cluster is a cluster's settings.
type Cluster struct {
	Name string `json:"name"`
	// Size is the number of nodes that are given work. Zero means all, and there is [AutoSize].
	Size      int    `json:"size"`
	JoinToken string `json:"join_token"`
	// RequireApproval makes new members wait for the operator.
	RequireApproval bool `json:"require_approval,omitempty"`
}

// Member is a node that has joined and not left, whether or not it is connected.
type Member struct {
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	Executors int    `json:"executors"`
	// Codecs are those that it can decode. None means all.
	Codecs []string `json:"codecs,omitempty"`
	// Token is the one that it joined with, and stays good for this node after the link is renewed.
	Token string `json:"token"`
	Standing
}

// Decodes is true too for a codec that is not yet known.
func (m Member) Decodes(codec string) bool {
	return codec == "" || len(m.Codecs) == 0 || slices.Contains(m.Codecs, codec)
}

// Standing is what the operator has decided about a member.
type Standing struct {
	AwaitsApproval bool `json:"awaits_approval,omitempty"`
	Paused         bool `json:"paused,omitempty"`
	// Trusted lets it see the video of a topology that is [Submission.Private].
	Trusted bool `json:"trusted,omitempty"`
	// Storage lets it keep recordings.
	Storage bool `json:"storage,omitempty"`
	Removed bool `json:"removed,omitempty"`
}

// MayWork reports whether the member may be sent any video.
func (s Standing) MayWork() bool { return !s.AwaitsApproval && !s.Paused && !s.Removed }

// Presence is a node's link to one appliance.
type Presence struct {
	// Working is false while its worker is down or suspect.
	Working bool `json:"working"`
}

// Submission is a topology that has been asked to run.
type Submission struct {
	Topology pipeline.Topology `json:"topology"`
	// Home is the appliance that it starts on.
	Home string `json:"home"`
	// Site is that appliance's.
	Site string `json:"site"`
	// Movable lets it go to another appliance of the site when its home dies.
	Movable bool `json:"movable,omitempty"`
	Paused  bool `json:"paused,omitempty"`
	// Batch marks a job that ends, which takes all the executors that it can get.
	Batch bool `json:"batch,omitempty"`
	// Private keeps its tasks to trusted members.
	Private bool `json:"private,omitempty"`
	// Attachment is for the home. Nimbus does not read it.
	Attachment json.RawMessage `json:"attachment,omitempty"`
}

// Placement is where a topology runs.
type Placement struct {
	// Submission is [TopologyView.Created], so that a later topology of the same name does not inherit this.
	Submission int64  `json:"submission"`
	Home       string `json:"home"`
	// Site is where the home was last seen.
	Site string `json:"site"`
	// Epoch is that of the Nimbus that last wrote this. An earlier one leaves it alone.
	Epoch int64                      `json:"epoch"`
	Slots map[string][]pipeline.Slot `json:"slots"`
}
