package appliance

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
	"github.com/mobilestorm/mobilestorm/codec/rtsp"
	"github.com/mobilestorm/mobilestorm/node/trust"
)

// defaultViewerBudget, in bits a second, leaves room for cameras and nodes on one ordinary Wi-Fi access point.
const defaultViewerBudget = 40_000_000

type listeners struct {
	plain, secure net.Listener
}

// listen takes all four ports. Nothing is answered until serve.
func (a *Appliance) listen(ctx context.Context) (l listeners, err error) {
	o := a.options
	host := ""
	if o.Host != nil {
		host = o.Host.String()
	}
	address := func(port int) string { return hostPort(host, port) }
	a.cameras.budget = camera.NewBudget(cmp.Or(o.ViewerBudget, defaultViewerBudget))
	a.where = &whereabouts{bound: o.Host, public: o.PublicURL}

	if l.plain, err = new(net.ListenConfig).Listen(ctx, "tcp", address(o.HTTPPort)); err != nil {
		return l, portError("--http-port", o.HTTPPort, err)
	}
	a.onClose(func() { _ = l.plain.Close() }) // The server may have closed it.
	if l.secure, err = new(net.ListenConfig).Listen(ctx, "tcp", address(o.HTTPSPort)); err != nil {
		return l, portError("--https-port", o.HTTPSPort, err)
	}
	a.onClose(func() { _ = l.secure.Close() })

	publishing, err := rtsp.Listen(address(o.RTSPPort), a.admitRTSPPublisher)
	if err != nil {
		return l, portError("--rtsp-port", o.RTSPPort, err)
	}
	a.onClose(publishing.Close)
	publishing.AdmitReaders(a.admitReader)
	publishing.AcceptDigest(a.keysOf)
	if a.rtc, err = rtc.Listen(rtc.Config{Host: host, Port: o.WebRTCPort, PublicIPs: a.where.publicIPs}); err != nil {
		return l, portError("--webrtc-port", o.WebRTCPort, err)
	}
	a.onClose(a.rtc.Close)

	a.where.httpPort, a.where.httpsPort = l.plain.Addr().(*net.TCPAddr).Port, l.secure.Addr().(*net.TCPAddr).Port
	a.where.rtspPort = publishing.Port()
	return l, nil
}

func portError(flag string, port int, err error) error {
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("port %d is in use; stop the program that has it, or choose another with %s", port, flag)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return errors.New("--host is not an address of this machine")
	default:
		return fmt.Errorf("cannot use %s %d: %w", flag, port, err)
	}
}

// serve answers browsers on both listeners, and nodes on the secure one.
func (a *Appliance) serve(l listeners) {
	server := &http.Server{
		Handler:           a.web,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		// Every browser that shows the certificate warning first breaks off a handshake.
		ErrorLog:  slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		Protocols: new(http.Protocols),
		TLSConfig: &tls.Config{
			MinVersion: tls.VersionTLS12, GetCertificate: a.browserCertificate, GetConfigForClient: a.nodeTLS,
		},
		TLSNextProto: map[string]func(*http.Server, *tls.Conn, http.Handler){
			trust.Protocol: func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
				a.hub.Serve(conn, trust.PeerID(conn.ConnectionState()))
			},
		},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	plain := &http.Server{
		Handler: a.web, ReadHeaderTimeout: server.ReadHeaderTimeout, IdleTimeout: server.IdleTimeout, ErrorLog: server.ErrorLog,
	}
	go reportEnd(func() error { return server.ServeTLS(l.secure, "", "") })
	go reportEnd(func() error { return plain.Serve(l.plain) })
	a.onClose(func() {
		a.hub.Close()
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		for _, s := range []*http.Server{plain, server} {
			if s.Shutdown(ctx) != nil {
				_ = s.Close() // There is nothing more to be done about it.
			}
		}
	})
}

func reportEnd(serve func() error) {
	if err := serve(); !errors.Is(err, http.ErrServerClosed) {
		slog.Error("a listener has stopped", "error", err)
	}
}

// nodeTLS asks only nodes for a certificate: a browser would put the question to its user.
func (a *Appliance) nodeTLS(hello *tls.ClientHelloInfo) (config *tls.Config, _ error) {
	if slices.Contains(hello.SupportedProtos, trust.Protocol) {
		config = trust.ServerConfig(*a.where.certificate.Load())
	}
	return config, nil
}

// browserCertificate is the operator's own wherever that is valid.
func (a *Appliance) browserCertificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := hello.ServerName
	if name == "" {
		name = hello.Conn.LocalAddr().(*net.TCPAddr).IP.String()
	}
	if own := a.options.Certificate; own != nil && own.Leaf.VerifyHostname(name) == nil {
		return own, nil
	}
	return a.where.certificate.Load(), nil
}
