package appliance

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
	"github.com/mobilestorm/mobilestorm/nimbus"
)

const addressInterval = 2 * time.Second

// followAddress makes the links, the certificate and the store agree with the machine's present address.
func (a *Appliance) followAddress() error {
	lan, hosts := a.where.locate()
	if err := a.certify(hosts); err != nil {
		return fmt.Errorf("making the HTTPS certificate: %w", err)
	}
	before := a.where.lan.Swap(&lan)
	if before != nil && before.Equal(lan) {
		return nil
	}
	if before != nil {
		slog.Info("this machine's address has changed; links and QR codes now use the new one", "url", a.where.secureURL())
	}
	a.directory.Announce(a.self())
	return nil
}

func (a *Appliance) checkAddress() {
	if err := a.followAddress(); err != nil {
		slog.Error("following this machine's address failed", "error", err)
	}
}

func (a *Appliance) self() nimbus.Appliance {
	return nimbus.Appliance{
		ID: a.id, Name: a.options.Name, Site: cmp.Or(a.options.Site, a.where.network()),
		Address: a.where.secureAddress(), RTSPAddress: a.where.rtspAddress(), Node: a.identity.ID(),
	}
}

// certify keeps a certificate for as long as it fits, across restarts too:
// each new one makes every guest get past the browser's warning again.
func (a *Appliance) certify(hosts []string) error {
	current := a.where.certificate.Load()
	if current == nil {
		if saved, err := tls.LoadX509KeyPair(a.path(certificateFile), a.path(certificateFile)); err == nil {
			current = &saved
		}
	}
	if current != nil && a.authority.Covers(*current, hosts) {
		a.where.certificate.Store(current)
		return nil
	}

	issued, err := a.authority.Issue(append(hosts, a.where.fallbacks(hosts)...))
	if err != nil {
		return err
	}
	a.where.certificate.Store(&issued)
	key, err := x509.MarshalPKCS8PrivateKey(issued.PrivateKey)
	if err != nil {
		return err
	}
	saved := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	for _, der := range issued.Certificate {
		saved = append(saved, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	return secretfile.Save(a.path(certificateFile), saved)
}
