package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mobilestorm/mobilestorm/app/internal/appliance"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// sourceCamera is the name of the camera that --source adds.
const sourceCamera = "source"

const minViewerMbits, maxViewerMbits = 0.001, 100_000

// serveFlags holds the flags that must be read or parsed before they are options.
type serveFlags struct {
	appliance.Options
	host, publicURL, configFile, source, certFile, keyFile string
	viewerMbits                                            float64
}

func serveCommand(version string) *cobra.Command {
	flags := serveFlags{Options: appliance.Options{Version: version}}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the appliance: cameras, the dashboard and the cluster's coordinator",
		Long: `Run the appliance: cameras, the dashboard and the cluster's coordinator.
MOBILESTORM_TOKEN sets the operator's token; without it, one is made on the first start.`,
		Example: `  mobilestorm serve --demo
  mobilestorm serve --config cameras.yaml --executors 0
  MOBILESTORM_TOKEN=... mobilestorm serve --zookeeper zk1:2181,zk2:2181,zk3:2181 --site hall`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.resolve(); err != nil {
				return err
			}
			if err := localnode.CheckDecoder(command.Context(), flags.Decoder); err != nil {
				return err
			}
			running, err := appliance.Start(command.Context(), flags.Options)
			if err != nil {
				return err
			}
			defer running.Close()
			for _, notice := range running.Status().Notices {
				slog.Warn(notice)
			}
			fmt.Println(running.Greeting())
			<-command.Context().Done()
			return nil
		},
	}
	flags.declare(command.Flags())
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func (f *serveFlags) declare(set *pflag.FlagSet) {
	set.SortFlags = false
	set.BoolVar(&f.Demo, "demo", false, "add a demo camera")
	set.StringVar(&f.source, "source", "", "add a camera that loops this `file or pulls this RTSP URL`")
	set.StringVar(&f.configFile, "config", "", "a YAML `file` of cameras")
	set.StringVar(&f.DataDir, "data", config.DefaultDataDir(), "the `folder` for keys and settings")
	set.StringVar(&f.Recordings, "recordings", "", "the `folder` for recordings (default: recordings in the data folder)")
	set.IntVar(&f.Executors, "executors", runtime.GOMAXPROCS(0), "cores to offer for decoding and detection; 0 leaves that to other nodes")
	declareDecoder(set, &f.Decoder, hardware.Auto)
	set.StringVar(&f.Name, "name", machineName(), "the name that the operator sees")
	set.StringVar(&f.host, "host", "", "listen on this `address` only")
	set.IntVar(&f.HTTPPort, "http-port", 8080, "the port for this machine's browser; 0 picks a free one, as for each port")
	set.IntVar(&f.HTTPSPort, "https-port", 8443, "the port for other machines' browsers, and for nodes")
	set.IntVar(&f.RTSPPort, "rtsp-port", 8554, "the port that cameras push RTSP to")
	set.IntVar(&f.WebRTCPort, "webrtc-port", 8189, "the port for WebRTC media")
	set.Float64Var(&f.viewerMbits, "viewer-budget", 0, "the `Mbit/s` that viewers may take before new ones get a low-rate picture; 0 keeps the default")
	set.StringVar(&f.publicURL, "public-url", "", "the `URL` at which other machines reach the HTTPS port, if not at the LAN address")
	set.StringVar(&f.certFile, "tls-cert", "", "your own certificate chain, as a PEM `file`")
	set.StringVar(&f.keyFile, "tls-key", "", "its private key, as a PEM `file`")
	set.StringSliceVar(&f.ZooKeeper, "zookeeper", nil, "keep the cluster's state in ZooKeeper at `HOST:PORT,...`")
	set.StringVar(&f.Site, "site", "", "the `name` shared by appliances that reach the same cameras (default: the local network's address)")
}

func (f *serveFlags) resolve() (err error) {
	f.Token = strings.TrimSpace(os.Getenv("MOBILESTORM_TOKEN"))
	if err = checkExecutors(f.Executors, 0); err != nil {
		return err
	}
	if f.Host, err = parseHost(f.host); err != nil {
		return err
	}
	if inRange := f.viewerMbits >= minViewerMbits && f.viewerMbits <= maxViewerMbits; !inRange && f.viewerMbits != 0 {
		return fmt.Errorf("--viewer-budget is in Mbit/s, from %v to %v, not %v", minViewerMbits, maxViewerMbits, f.viewerMbits)
	}
	f.ViewerBudget = int(f.viewerMbits * 1e6)
	if f.publicURL != "" {
		f.PublicURL, err = url.Parse(strings.TrimSpace(f.publicURL))
		if err != nil || f.PublicURL.Scheme != "https" || f.PublicURL.Hostname() == "" || strings.Trim(f.PublicURL.Path, "/") != "" {
			return errors.New("--public-url must look like https://events.example.com:8443, with no path")
		}
	}
	if f.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		f.Certificate = &certificate
	}
	if f.configFile != "" {
		file, err := config.Load(f.configFile)
		if err != nil {
			return err
		}
		f.Cameras = file.Cameras
	}
	if f.source != "" {
		f.Cameras = append(f.Cameras, config.Camera{CameraConfig: api.CameraConfig{Name: sourceCamera, URL: f.source}})
	}
	return nil
}
