// Package localnode makes this machine a node: for "mobilestorm node", and for an appliance's own executors.
package localnode

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/health"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
)

// ExecuteCommand is the child's command that runs executors. It takes the node's id, their number and the decoder.
const ExecuteCommand = "execute"

// onlyCodecs is set by deploy/source/build.sh, whose FFmpeg has only some. Commas part them.
var onlyCodecs string

const dialTimeout = 3 * time.Second

// Config describes the node.
type Config struct {
	Invitation trust.Invitation
	Identity   trust.Identity
	Name       string
	Executors  int
	// Decoder is a name that has passed [CheckDecoder]. Empty means [hardware.Auto].
	Decoder string
	// BatteryFloor is as in [node.Hello].
	BatteryFloor int
	// Storage, if not empty, is the folder that is offered for recordings.
	Storage string
	// Source is the address that links are dialled from, or nil for any.
	Source net.IP
}

// Run is the node's life, as [node.Supervise] describes it.
func Run(ctx context.Context, config Config) error {
	detector, _ := assets.Detector()
	decoder := &probation{backend: ChooseDecoder(ctx, config.Decoder, PresentDecoders())}
	return node.Supervise(ctx, node.Config{
		Hello: node.Hello{
			Cluster: config.Invitation.Cluster, Token: config.Invitation.Token,
			Name: config.Name, Kind: node.Native, Executors: config.Executors, Detector: detector,
			BatteryFloor: config.BatteryFloor, Codecs: strings.Fields(strings.ReplaceAll(onlyCodecs, ",", " ")),
		},
		Address: config.Invitation.Address,
		Dial:    config.dial,
		StartWorker: func() (node.Process, error) {
			return child.Start(ExecuteCommand, config.Identity.ID(), strconv.Itoa(config.Executors), decoder.next())
		},
		WorkerFailed: decoder.workerFailed,
		ServeStorage: config.storage(),
		ReadHealth:   health.Read,
		Log:          slog.With("node", config.Name),
	})
}

func (c Config) storage() func(context.Context, []byte) []byte {
	if c.Storage == "" {
		return nil
	}
	folder := disk.NewFolder(c.Storage)
	return func(ctx context.Context, request []byte) []byte { return disk.Serve(ctx, folder, request) }
}

func (c Config) dial(ctx context.Context, address string) (io.ReadWriteCloser, error) {
	dialer := tls.Dialer{
		NetDialer: &net.Dialer{Timeout: dialTimeout, LocalAddr: &net.TCPAddr{IP: c.Source}},
		Config:    c.Identity.ClientConfig(c.Invitation.Fingerprint),
	}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	// A stranger at some other appliance's address is no reason to leave the one that sent the invitation.
	if errors.Is(err, trust.ErrUnknownAuthority) && address == c.Invitation.Address {
		return nil, &node.Refusal{Reason: trust.ErrUnknownAuthority.Error()}
	}
	return conn, err
}
