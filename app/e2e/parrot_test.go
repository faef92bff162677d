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

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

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
		ReadHealth: func() node.Health { return node.Health{CPU: new(12.5), Memory: new(48.0), Temperature: new(31.5)} },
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
