package appliance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// nodeHost is the appliance as its hub sees it.
type nodeHost Appliance

var lastingRefusals = []error{
	nimbus.ErrNoCluster, nimbus.ErrWrongToken, nimbus.ErrOtherCluster, nimbus.ErrRemoved, nimbus.ErrClusterFull,
}

func (h *nodeHost) Admit(id string, hello node.Hello) error {
	if err := checkName("node", hello.Name); err != nil {
		return &node.Refusal{Reason: err.Error()}
	}
	if hello.Kind != node.Native && hello.Kind != node.Browser {
		return &node.Refusal{Reason: fmt.Sprintf("this appliance knows no %q nodes", hello.Kind)}
	}
	ctx, cancel := context.WithTimeout(h.ctx, storeTimeout)
	defer cancel()
	if detector, _ := assets.Detector(); hello.Detector != detector {
		return &node.Refusal{Reason: fmt.Sprintf(
			"it was built with the detector %q and the appliance with %q; build both with the same", hello.Detector, detector)}
	}
	err := h.directory.Admit(ctx, hello.Cluster, id, nimbus.Member{
		Name: hello.Name, Kind: hello.Kind, Executors: hello.Executors, Codecs: hello.Codecs, Token: hello.Token,
		// An appliance sees its cameras' video in any case.
		Standing: nimbus.Standing{Trusted: id == h.identity.ID()},
	})
	if slices.ContainsFunc(lastingRefusals, func(refusal error) bool { return errors.Is(err, refusal) }) {
		return &node.Refusal{Reason: err.Error()}
	}
	return explain(err, "the node")
}

// trialTimeout is many times what the slowest phone that is any use needs.
const trialTimeout = time.Minute

func (h *nodeHost) Try(ctx context.Context, n hub.Node) (speed float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	speed, err = video.Sample{Units: assets.Sample(), Faces: assets.SampleFaces()}.Try(ctx, h.home, n.ID, n.Executors)
	switch {
	case ctx.Err() != nil:
		return 0, fmt.Errorf("it did not finish the built-in sample in %v", trialTimeout)
	case err != nil:
		return 0, &node.Refusal{Reason: "it got the built-in sample wrong: " + err.Error()}
	}
	return speed, nil
}

func (h *nodeHost) Changed(n hub.Node, change hub.Change) {
	journal := h.journal.of(n.Cluster)
	switch change.Kind {
	case hub.Joined:
		journal.nameNode(n.ID, n.Name)
		journal.Event(api.EventJoined, fmt.Sprintf("%s joined (executors: %d)", n.Name, n.Executors))
	case hub.Ready:
	case hub.Suspect:
		journal.Event(api.EventSuspect, n.Name+" stopped answering or making progress, so its work moves")
	case hub.Recovered:
		journal.Event(api.EventJoined, n.Name+" is answering again")
	case hub.Crashed:
		journal.Event(api.EventFailure, fmt.Sprintf("the worker of %s crashed and is being restarted: %v", n.Name, change.Cause))
	case hub.Unfit:
		journal.Event(api.EventFailure, fmt.Sprintf("%s cannot be given work: %v", n.Name, change.Cause))
	case hub.Rested:
		journal.Event(api.EventPaused, fmt.Sprintf("%s paused: %s", n.Name, n.Resting))
	case hub.Lost:
		journal.Event(api.EventLost, fmt.Sprintf("%s was lost: %v", n.Name, change.Cause))
	case hub.Left:
		journal.Event(api.EventLeft, n.Name+" left")
		h.errands.Go(func() { (*Appliance)(h).forget(memberID{n.Cluster, n.ID}) })
	}
	if change.Kind == hub.Lost || change.Kind == hub.Left {
		h.directory.Absent(n.Cluster, n.ID)
	} else {
		h.directory.Present(n.Cluster, n.ID, nimbus.Presence{Working: n.Working})
	}
}

// reconcileNodes dismisses the nodes that no longer belong, and tells the rest about the site.
func (a *Appliance) reconcileNodes() {
	// The nodes are read first, so that the view is no older than their admission.
	connected := a.hub.Nodes()
	view := a.view()
	for id, n := range connected {
		cluster := view.Cluster(n.Cluster)
		switch {
		case cluster == nil:
			a.hub.Dismiss(id, &node.Refusal{Reason: nimbus.ErrNoCluster.Error()})
		case cluster.Node(id) == nil:
			a.hub.Dismiss(id, &node.Refusal{Reason: "it had left, and must join again", Temporary: true})
		case cluster.Node(id).Removed:
			a.hub.Dismiss(id, &node.Refusal{Reason: nimbus.ErrRemoved.Error()})
		}
	}

	self, announced := view.Appliance(a.id)
	if !announced {
		return
	}
	var others []string
	for _, other := range view.Appliances {
		if other.ID != a.id && other.Site == self.Site {
			others = append(others, other.Address)
		}
	}
	a.hub.Announce(others)
}
