package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/appliance"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/address"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	expiryNotice = 14 * 24 * time.Hour
	selfSigned   = "so each browser warns once; --tls-cert takes your own"
)

// futureAppliance examines one that has yet to start.
func (r *report) futureAppliance(ctx context.Context, o appliance.Options) {
	listenOn, host := "", address.Local()[0].String()
	if o.Host != nil {
		listenOn, host = o.Host.String(), o.Host.String()
	}
	if o.PublicURL != nil {
		host = o.PublicURL.Hostname()
	}
	r.section("Ports")
	r.port(ctx, "--http-port", "tcp", listenOn, o.HTTPPort)
	r.port(ctx, "--https-port", "tcp", listenOn, o.HTTPSPort)
	r.port(ctx, "--rtsp-port", "tcp", listenOn, o.RTSPPort)
	r.port(ctx, "--webrtc-port", "tcp", listenOn, o.WebRTCPort)
	r.port(ctx, "--webrtc-port", "udp", listenOn, o.WebRTCPort)

	r.section("Certificate")
	if o.Certificate == nil {
		r.add(remark, "HTTPS", "the appliance makes its own, "+selfSigned)
	} else {
		var chain []*x509.Certificate
		for _, der := range o.Certificate.Certificate {
			if certificate, err := x509.ParseCertificate(der); err == nil {
				chain = append(chain, certificate)
			}
		}
		r.certificate(chain, host, nil)
	}
	r.section("Reachability")
	r.address(host)
}

func (r *report) port(ctx context.Context, flag, network, host string, port int) {
	var socket io.Closer
	var err error
	if at := net.JoinHostPort(host, strconv.Itoa(port)); network == "udp" {
		socket, err = new(net.ListenConfig).ListenPacket(ctx, network, at)
	} else {
		socket, err = new(net.ListenConfig).Listen(ctx, network, at)
	}
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		r.add(problem, flag, "%d/%s is in use; stop the program that has it, or choose another", port, network)
	case err != nil:
		r.add(problem, flag, "%v; choose another port or --host", err)
	default:
		socket.Close()
		r.add(fine, flag, "%d/%s is free", port, network)
	}
}

// runningAppliance reports whether one runs from a data folder, and examines it if so.
func (r *report) runningAppliance(ctx context.Context, dataDir string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*networkLimit)
	defer cancel()
	contact, err := config.ReadContact(dataDir)
	if err != nil {
		return false
	}
	client, err := api.NewClient(contact.URL, contact.Token, contact.AuthorityPEM)
	if err != nil {
		return false
	}
	status, err := client.Status(ctx)
	if err != nil {
		return false // The contact outlasts the appliance.
	}
	r.section("Ports")
	r.add(fine, "appliance", "it holds its ports, and answers at %s", contact.URL)
	for _, notice := range status.Notices {
		r.add(warning, "appliance", "%s", notice)
	}
	for _, self := range status.Appliances {
		if link, err := url.Parse(self.URL); err == nil && self.Self {
			r.advertised(ctx, link, contact.AuthorityPEM)
		}
	}
	return true
}

// advertised visits the address that guests are given.
func (r *report) advertised(ctx context.Context, link *url.URL, authorityPEM []byte) {
	// The certificate is judged below, and nothing is sent.
	conn, err := dial(ctx, net.JoinHostPort(link.Hostname(), cmp.Or(link.Port(), "443")), &tls.Config{InsecureSkipVerify: true})
	if err == nil {
		r.section("Certificate")
		r.certificate(conn.ConnectionState().PeerCertificates, link.Hostname(), authorityPEM)
		_ = conn.Close() // Nothing was sent.
	}
	r.section("Reachability")
	if err != nil {
		r.add(problem, "HTTPS", "guests are sent to %s, which does not answer: %v; check --public-url and the router", link, err)
		return
	}
	r.add(fine, "HTTPS", "%s answers this machine", link)
	r.address(link.Hostname())
}

// certificate judges a chain as a browser that visits host would. authorityPEM, if any, is the appliance's own.
func (r *report) certificate(chain []*x509.Certificate, host string, authorityPEM []byte) {
	leaf, until := chain[0], chain[0].NotAfter.Format(time.DateOnly)
	own, intermediates := x509.NewCertPool(), x509.NewCertPool()
	own.AppendCertsFromPEM(authorityPEM)
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, notOwn := leaf.Verify(x509.VerifyOptions{Roots: own})
	_, untrusted := leaf.Verify(x509.VerifyOptions{Intermediates: intermediates})
	switch now := time.Now(); {
	case now.After(leaf.NotAfter):
		r.add(problem, "HTTPS", "it expired on %s; renew it", until)
	case now.Before(leaf.NotBefore):
		r.add(problem, "HTTPS", "it is not valid before %s; check this machine's clock", leaf.NotBefore.Format(time.DateOnly))
	case leaf.VerifyHostname(host) != nil:
		r.add(problem, "HTTPS", "it is not for %s, where guests are sent; set --public-url to a name that it has", host)
	case notOwn == nil:
		r.add(fine, "HTTPS", "for %s until %s; it is the appliance's own, "+selfSigned, host, until)
	case untrusted != nil:
		r.add(warning, "HTTPS", "browsers will warn, since this machine does not trust its issuer; give --tls-cert the full chain")
	case leaf.NotAfter.Sub(now) < expiryNotice:
		r.add(warning, "HTTPS", "it expires on %s; renew it", until)
	default:
		r.add(fine, "HTTPS", "for %s until %s, and trusted", host, until)
	}
}

func (r *report) address(host string) {
	if ip, err := netip.ParseAddr(host); err == nil && address.ReachOf(ip) != address.LAN {
		r.add(warning, "address", "guests may not reach %s, which is %s; join the venue's network, or set --host or --public-url", host, address.ReachOf(ip))
		return
	}
	r.add(fine, "address", "guests are sent to %s", host)
	r.add(remark, "firewall", `only another machine can tell: run "mobilestorm doctor --join JOIN_URL" on one`)
}

// invitation goes as far as a node does before it says hello.
func (r *report) invitation(ctx context.Context, invitation trust.Invitation) {
	r.section("Reachability")
	identity, err := trust.NewIdentity()
	if err != nil {
		r.add(problem, "node", "cannot make a key: %v", err)
		return
	}
	start := time.Now()
	conn, err := dial(ctx, invitation.Address, identity.ClientConfig(invitation.Fingerprint))
	switch {
	case err == nil:
		_ = conn.Close() // Nothing was sent.
		r.add(fine, "appliance", "%s answered in %d ms", invitation.Address, time.Since(start).Milliseconds())
		r.add(fine, "certificate", "it matches the join link")
	case errors.Is(err, trust.ErrUnknownAuthority):
		r.add(problem, "certificate", "%v", trust.ErrUnknownAuthority)
	case errors.Is(err, syscall.ECONNREFUSED):
		r.add(problem, "appliance", `nothing listens at %s; is "mobilestorm serve" running there?`, invitation.Address)
	default:
		r.add(problem, "appliance", "%s does not answer: %v; check that this machine is on its network, "+
			"that the Wi-Fi lets clients reach each other, and its firewall", invitation.Address, err)
	}
}

func dial(ctx context.Context, address string, config *tls.Config) (*tls.Conn, error) {
	conn, err := (&tls.Dialer{NetDialer: &net.Dialer{Timeout: networkLimit}, Config: config}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return conn.(*tls.Conn), nil
}
