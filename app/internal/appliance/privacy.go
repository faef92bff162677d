package appliance

import (
	"errors"
	"fmt"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// carefulCost is about how many ordinary frames a frame in privacy mode is worth, in work.
const carefulCost = 3

var errWeakDetector = errors.New("privacy mode needs the YuNet detector, and this build has BlazeFace, which would leave faces in the clear; " +
	"run make again with access to huggingface.co, or with MODELS= set to a folder that has YuNet")

func canHideFaces() bool {
	detector, _ := assets.Detector()
	return detector != facedetect.BlazeFace
}

// trustedPool is what a cluster has for its cameras in privacy mode.
type trustedPool struct {
	nodes int
	// speed is what they could do of the present work, and load what private cameras bring, in frames a second.
	speed, load float64
	// privateShare is the part of the present work that is already careful.
	privateShare float64
}

func (a *Appliance) trustedPoolOf(cluster *nimbus.ClusterView) (pool trustedPool) {
	roster := newRoster(cluster, a.hub.Nodes())
	for _, member := range cluster.Nodes {
		if !member.Trusted || member.Removed {
			continue
		}
		if node := a.describeNode(roster, member); node.State == api.NodeBusy {
			if pool.nodes++; node.CapacityFPS != nil {
				pool.speed += *node.CapacityFPS
			}
		}
	}
	var all float64
	for _, topology := range cluster.Topologies {
		if fps := a.rates.of(measure{kind: cameraReceived, subject: topology.Name}); !topology.Paused {
			if all += fps; topology.Private {
				pool.load += fps
			}
		}
	}
	pool.privateShare = pool.load / max(all, 1)
	return pool
}

// capacityFor says how a camera fares in privacy mode, or would.
func (p trustedPool) capacityFor(camera api.Camera) api.TrustedCapacity {
	const remedy = "Frames that are not analysed in time are shown wholly blurred. Trust more nodes, or raise the cluster's size."
	capacity := api.TrustedCapacity{Nodes: p.nodes}
	nodes := fmt.Sprintf("%d trusted nodes", p.nodes)
	switch {
	case !canHideFaces():
		capacity.Summary = errWeakDetector.Error()
		return capacity
	case p.nodes == 0:
		capacity.Summary = "No trusted node is at work. " + remedy
		return capacity
	case p.nodes == 1:
		nodes = "1 trusted node"
	}
	if p.speed == 0 {
		capacity.Enough, capacity.Summary = true, nodes+", of a speed not yet measured."
		return capacity
	}
	needed := p.load
	if !camera.Privacy || camera.Paused {
		needed += camera.InputFPS
	}
	fps := rounded(p.speed * (p.privateShare + (1-p.privateShare)/carefulCost))
	capacity.FPS, capacity.Enough = &fps, fps >= needed
	capacity.Summary = fmt.Sprintf("%s can analyse about %.0f fps in privacy mode, which needs %.0f fps with this camera.", nodes, fps, needed)
	if !capacity.Enough {
		capacity.Summary += " " + remedy
	}
	return capacity
}
