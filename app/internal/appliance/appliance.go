// Package appliance wires "mobilestorm serve" together: a Nimbus candidate, the web front,
// and the home of its cameras.
package appliance

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/alert"
	"github.com/mobilestorm/mobilestorm/app/internal/batch"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/app/internal/phonetest"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Options are the settings of "mobilestorm serve".
type Options struct {
	Version, Name, Site string
	DataDir             string
	// Recordings is the folder for them, if not the one in DataDir.
	Recordings string
	// Token is the operator's. Without it, the one in DataDir is used.
	Token string
	// Host is the address to listen on, or nil for all.
	Host                                      net.IP
	HTTPPort, HTTPSPort, RTSPPort, WebRTCPort int
	// PublicURL, if not nil, is where other machines reach the HTTPS port.
	PublicURL *url.URL
	// Certificate, if not nil, is the operator's own.
	Certificate *tls.Certificate
	Executors   int
	// Decoder is as in [localnode.Config].
	Decoder string
	// ViewerBudget is the bits a second that viewers may take before new ones share a low-rate rendition.
	// Zero means the default.
	ViewerBudget int
	ZooKeeper    []string
	// Cameras are those of the configuration file and the command line.
	Cameras []config.Camera
	Demo    bool
}

// Appliance is a running appliance. It implements [web.Appliance].
type Appliance struct {
	*alert.Desk
	options   Options
	id        string
	token     string
	identity  trust.Identity
	authority *trust.Authority
	directory *nimbus.Directory
	home      *pipeline.Worker
	hub       *hub.Hub
	rtc       *rtc.Server
	web       *web.Server
	where     *whereabouts
	journal   *journal
	// reassigning keeps an older view of the jobs from being applied after a newer one.
	reassigning sync.Mutex
	rates       rates
	cameras     cameras
	jobs        *batch.Jobs
	topologies  usersTopologies
	awake       awake
	recordings  recordings
	figures     figures
	// submitting is held while the store is told about jobs.
	submitting sync.Mutex
	lobby      lobby
	phoneTests phonetest.Tests

	ctx context.Context
	// closers run last first.
	closers []func()
	// errands are changes to the store that nobody waits for.
	errands sync.WaitGroup
}

// storeTimeout bounds one change to the store.
const storeTimeout = 10 * time.Second

// Start returns once the appliance is ready. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Appliance, error) {
	a := &Appliance{options: options, journal: newJournal()}
	var stop context.CancelFunc
	a.ctx, stop = context.WithCancel(context.WithoutCancel(ctx))
	a.onClose(stop)
	if err := a.start(ctx); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Appliance) start(ctx context.Context) error {
	if err := a.openData(); err != nil {
		return err
	}
	// Ports come before the store, so that an appliance that cannot start never shows in it.
	listeners, err := a.listen(ctx)
	if err != nil {
		return err
	}
	if err := a.openStore(ctx); err != nil {
		return err
	}
	if err := a.followAddress(); err != nil {
		return err
	}
	if err := a.declareCameras(ctx); err != nil {
		return err
	}

	a.home = pipeline.NewWorker(a.id, 0, nil)
	a.onClose(a.home.Close)
	a.hub = hub.New(a.home, (*nodeHost)(a))
	if err := a.openJobs(); err != nil {
		return err
	}
	if err := a.openRecordings(); err != nil {
		return err
	}
	if err := a.openFigures(); err != nil {
		return err
	}
	a.onClose(a.cameras.close)
	a.onClose(a.topologies.close)
	a.reconcile()
	a.background(a.directory.Lead)
	a.background(a.followStore)
	a.background(a.forgetClosedTabs)
	a.background(func(ctx context.Context) { every(ctx, time.Second, a.sample) })
	a.background(func(ctx context.Context) { every(ctx, time.Second, a.submitJobs) })
	a.background(func(ctx context.Context) { every(ctx, addressInterval, a.checkAddress) })
	if err := a.openAlerts(); err != nil {
		return err
	}

	a.web = web.New(web.Config{
		Appliance: a, Token: a.token, UI: assets.UI(), BaseURL: a.where.operatorURL, SecureURL: a.where.secureURL,
	})
	a.serve(listeners)
	if a.options.Executors > 0 {
		a.background(a.offerExecutors)
	}
	// The cameras go first, while there are nodes for the frames in hand and connections for their results.
	a.onClose(a.cameras.close)
	return config.WriteContact(a.options.DataDir,
		config.Contact{URL: a.where.operatorURL(), Token: a.token, AuthorityPEM: a.authority.CertificatePEM()})
}

// offerExecutors joins the default cluster as any other node would, by the ordinary link.
func (a *Appliance) offerExecutors(ctx context.Context) {
	invitation := a.invitation(a.view().Cluster(api.DefaultCluster))
	invitation.Address = a.where.ownAddress()
	err := localnode.Run(ctx, localnode.Config{
		Invitation: invitation, Identity: a.identity, Name: a.options.Name, Executors: a.options.Executors,
		Decoder: a.options.Decoder,
	})
	if err != nil {
		slog.Error("this appliance's own executors have stopped", "cause", err)
	}
}

func (a *Appliance) followStore(ctx context.Context) {
	for {
		_, changed := a.directory.View()
		a.reconcile()
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// reconcile makes what runs here agree with the store.
func (a *Appliance) reconcile() {
	a.reconcileCameras()
	a.reconcileJobs()
	a.reconcileTopologies()
	a.reconcileNodes()
	a.reconcileRecordings()
	a.reconcileFigures()
	a.journal.forgetDeleted(a.view)
}

func (a *Appliance) view() *nimbus.View {
	view, _ := a.directory.View()
	return view
}

// background runs a loop until the appliance closes.
func (a *Appliance) background(loop func(context.Context)) {
	ctx, stop := context.WithCancel(a.ctx)
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	a.onClose(func() {
		stop()
		running.Wait()
	})
}

func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			do()
		case <-ctx.Done():
			return
		}
	}
}

func (a *Appliance) onClose(closer func()) { a.closers = append(a.closers, closer) }

// Close stops everything, in the reverse of the order that it started in.
func (a *Appliance) Close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

// Greeting is what the operator is told at the start.
func (a *Appliance) Greeting() string {
	return fmt.Sprintf(`
Mobile Storm is ready. Open this link to sign in:

  %s

It works once; "mobilestorm link" prints another.
Other machines connect to %s, and cameras push to rtsp://%s.
`, a.web.SignInLink(), a.where.secureURL(), a.where.rtspAddress())
}
