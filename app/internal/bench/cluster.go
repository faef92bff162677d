package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// cluster is an appliance on loopback that offers no executors, and nodes that offer one each.
type cluster struct {
	*processes
	*api.Client
	nodes []int
	// cameras have been added, and the first playing of them are not paused.
	cameras, playing int
}

// withCluster runs as many nodes as the largest size has, for as long as use takes.
func (r run) withCluster(ctx context.Context, work work, use func(*cluster) error) error {
	c := &cluster{processes: newProcesses(ctx)}
	defer c.close()
	dir, err := os.MkdirTemp(r.dir, "cluster")
	if err == nil {
		err = c.startAppliance(dir)
	}
	if err == nil {
		err = c.startNodes(dir, slices.Max(r.Sizes), work)
	}
	if err == nil {
		err = use(c)
	}
	if err != nil && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}

func (c *cluster) startAppliance(dir string) error {
	_, err := c.start(nil, nil, "serve", "--data", dir, "--host", "127.0.0.1", "--executors", "0",
		"--http-port", "0", "--https-port", "0", "--rtsp-port", "0", "--webrtc-port", "0")
	if err != nil {
		return err
	}
	return c.await("the appliance", func() (bool, error) {
		contact, err := config.ReadContact(dir)
		if err != nil {
			return false, nil
		}
		c.Client, err = api.NewClient(contact.URL, contact.Token, nil)
		return true, err
	})
}

func (c *cluster) startNodes(dir string, count int, work work) error {
	described, err := c.Cluster(c.ctx, api.DefaultCluster)
	if err != nil {
		return err
	}
	env := []string{"MOBILESTORM_JOIN=" + described.JoinURL, workVariable + "=" + string(work)}
	for i := range count {
		pid, err := c.start(nil, env, "node", "--name", strconv.Itoa(i+1), "--data", dir,
			"--executors", "1", "--decoder", hardware.NoHardware, "--battery-floor", "0")
		if err != nil {
			return err
		}
		c.nodes = append(c.nodes, pid)
		// One at a time, so that no node's trial is slowed by another's.
		if err := c.awaitNodes(i+1, func(n api.Node) bool { return n.CapacityFPS != nil }); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) awaitNodes(count int, ready func(api.Node) bool) error {
	return c.await("the nodes", func() (bool, error) {
		described, err := c.Cluster(c.ctx, api.DefaultCluster)
		return len(slices.DeleteFunc(described.Nodes, func(n api.Node) bool { return !ready(n) })) == count, err
	})
}

// capWorkers leaves the supervisors alone, since they do none of the work and must keep up their heartbeats.
func (c *cluster) capWorkers(share float64) error {
	for _, node := range c.nodes {
		children, _ := (&process.Process{Pid: int32(node)}).ChildrenWithContext(c.ctx) // Then none is found.
		worker := slices.IndexFunc(children, func(child *process.Process) bool {
			args, _ := child.CmdlineSliceWithContext(c.ctx)
			return slices.Contains(args, localnode.ExecuteCommand)
		})
		if worker < 0 {
			return fmt.Errorf("the node with process id %d has no worker to cap", node)
		}
		c.hold(int(children[worker].Pid), share)
	}
	return nil
}

func (c *cluster) resize(nodes int) error {
	if _, err := c.ChangeCluster(c.ctx, api.DefaultCluster, api.ClusterChange{Size: new(api.Size(nodes))}); err != nil {
		return err
	}
	return c.awaitNodes(nodes, func(n api.Node) bool { return n.State == api.NodeBusy })
}

// play has so many cameras loop a file. Pausing the others drops what they have queued.
func (c *cluster) play(path string, cameras int) (err error) {
	for i := min(cameras, c.playing); i < max(cameras, c.playing) && err == nil; i++ {
		if name := strconv.Itoa(i + 1); i < c.cameras {
			_, err = c.ChangeCamera(c.ctx, name, api.CameraChange{Paused: new(i >= cameras)})
		} else {
			_, err = c.AddCamera(c.ctx, api.DefaultCluster, api.CameraConfig{Name: name, URL: path})
		}
	}
	c.cameras, c.playing = max(c.cameras, cameras), cameras
	return err
}

// analysed counts the frames that have had a result. Those that were shed, or done twice, add nothing.
func (c *cluster) analysed() (frames float64, err error) {
	cameras, err := c.Cameras(c.ctx)
	for _, camera := range cameras {
		if camera.State == api.CameraFailed {
			return 0, fmt.Errorf("a camera failed: %s", camera.Error)
		}
		frames += float64(camera.FramesAnalysed)
	}
	return frames, err
}
