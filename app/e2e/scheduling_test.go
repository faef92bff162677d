package e2e

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (a *appliance) nodesIn(state api.NodeState) (nodes []api.Node) {
	return slices.DeleteFunc(a.cluster().Nodes, func(n api.Node) bool { return n.State != state })
}

func TestAutoKeepsOneNodeInReserveAndReplacesOneThatDies(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	nodes := map[string]*process{}
	for _, name := range []string{"one", "two", "three"} {
		nodes[name] = a.addNode(name)
	}
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(1)
	a.resize(api.AutoSize)

	var busy, free []api.Node
	waitFor(t, "a node to be let go", func() bool {
		busy, free = a.nodesIn(api.NodeBusy), a.nodesIn(api.NodeFree)
		return len(busy) == 2 && len(free) == 1
	})
	require.Contains(t, free[0].Reason, "saves power")
	nodes[busy[0].Name].kill()
	results.waitForNode(free[0].Name)
	results.more(hall.FPS)
	results.requireWhole(hall)
}

// parrot is a node's engine that needs no native code: whatever it is sent, it reports the sample's faces.
type parrot struct {
	faces map[int][][4]float32
	frame int
}

func (p *parrot) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	return receive(&codec.Frame{PTS: unit.PTS})
}

func (p *parrot) Add(frame *codec.Frame) ([]facedetect.Result, error) {
	result := facedetect.Result{PTS: frame.PTS, Width: 1280, Height: 720}
	for i, box := range p.faces[p.frame] {
		result.Faces = append(result.Faces, facedetect.Face{Track: i + 1, Box: box, Score: 1})
	}
	p.frame++
	return []facedetect.Result{result}, nil
}

func (p *parrot) Begin(facedetect.Settings) video.Search { return &parrot{faces: p.faces} }
func (*parrot) Flush(func(*codec.Frame) error) error     { return nil }
func (*parrot) End() ([]facedetect.Result, error)        { return nil, nil }
func (*parrot) Close()                                   {}

type inProcess struct{ net.Conn }

func (inProcess) Wait() error { return io.EOF }

// runParrot is a real supervisor with a real session, in this process.
func runParrot(ctx context.Context, joinURL string, hello node.Hello, faces map[int][][4]float32) error {
	invitation, err := trust.ParseInvitation(joinURL)
	if err != nil {
		return err
	}
	identity, err := trust.NewIdentity()
	if err != nil {
		return err
	}
	hello.Cluster, hello.Token, hello.Kind, hello.Executors = invitation.Cluster, invitation.Token, node.Native, 1
	hello.Detector, _ = assets.Detector()
	engine := video.Engine{
		NewDecoder: func(codec.Format) (codec.Decoder, error) { return &parrot{}, nil },
		NewFinder:  func() (video.Finder, error) { return &parrot{faces: faces}, nil },
	}
	return node.Supervise(ctx, node.Config{
		Hello: hello, Address: invitation.Address, Log: slog.New(slog.DiscardHandler),
		ReadHealth: func() node.Health { return node.Health{} },
		Dial: func(ctx context.Context, address string) (io.ReadWriteCloser, error) {
			return (&tls.Dialer{Config: identity.ClientConfig(invitation.Fingerprint)}).DialContext(ctx, "tcp", address)
		},
		StartWorker: func() (node.Process, error) {
			near, far := net.Pipe()
			go func() {
				worker := pipeline.NewWorker(identity.ID(), 1, engine.Bolts())
				defer worker.Close()
				node.ServeWorker(worker, far, nil)
			}()
			return inProcess{near}, nil
		},
	})
}

func (a *appliance) addParrots(count int, codecs ...string) {
	joinURL := a.cluster().JoinURL
	var running sync.WaitGroup
	a.tb.Cleanup(running.Wait)
	for i := range count {
		running.Go(func() {
			_ = runParrot(a.tb.Context(), joinURL, node.Hello{Name: fmt.Sprint("parrot ", i), Codecs: codecs}, assets.SampleFaces())
		})
	}
	waitFor(a.tb, "the parrots to pass their trials", func() bool {
		return len(slices.DeleteFunc(a.cluster().Nodes, func(n api.Node) bool { return n.CapacityFPS == nil || n.Appliance })) == count
	})
}

func TestANodeThatGetsTheSampleWrongIsRefusedAndSeesNoVideo(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(1)
	err := runParrot(t.Context(), a.cluster().JoinURL, node.Hello{Name: "blind"}, nil)
	require.ErrorContains(t, err, "it got the built-in sample wrong: it found 0 faces where there are 3")
	require.True(t, a.logged(api.EventFailure, "blind cannot be given work"))
	results.more(hall.FPS)
	require.Equal(t, []string{"appliance"}, nodesOf(results.all()))
}

func TestANodeGetsOnlyTheCodecsThatItDeclares(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addParrots(1, codec.VP8)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(3 * hall.FPS)
	require.Equal(t, []string{"appliance"}, nodesOf(results.all()))
	waitFor(t, "the reason", func() bool { return a.node("parrot 0").Reason == "It cannot decode the video that the cameras send." })
}

func residentMB(tb testing.TB, pid int32) float64 {
	memory, err := (&gopsutil.Process{Pid: pid}).MemoryInfo()
	require.NoError(tb, err)
	return float64(memory.RSS) / (1 << 20)
}

func Benchmark200NodeSessions(b *testing.B) {
	for b.Loop() {
		a, start := startAppliance(b, "--executors", "0"), time.Now()
		var results *follower
		for i := range 4 {
			a.addCamera(api.CameraConfig{Name: fmt.Sprint(i), URL: hall.MP4(b)})
			results = a.follow(fmt.Sprint(i))
		}
		a.addParrots(200)
		b.ReportMetric(time.Since(start).Seconds(), "s-to-join")

		serve := &gopsutil.Process{Pid: int32(a.command.Process.Pid)}
		results.more(3 * hall.FPS)
		_, _ = serve.Percent(0)
		for _, line := range results.more(30 * hall.FPS) {
			require.False(b, line.Skipped)
		}
		cpu, err := serve.Percent(0)
		require.NoError(b, err)
		asked := time.Now()
		require.Len(b, a.nodesIn(api.NodeBusy), 200)
		b.ReportMetric(float64(time.Since(asked).Microseconds())/1000, "ms-to-list")
		require.False(b, a.logged(api.EventLost, "") || a.logged(api.EventSuspect, ""))
		b.ReportMetric(cpu, "%-of-a-core")
		b.ReportMetric(residentMB(b, serve.Pid), "MB")
	}
}
