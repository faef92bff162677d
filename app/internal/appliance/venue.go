package appliance

import (
	"crypto/x509"
	"fmt"
	"strings"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Poster returns the join link that suits guests who have nobody to guide them.
func (a *Appliance) Poster(id string) (api.Poster, error) {
	cluster, err := a.findCluster(id)
	if err != nil {
		return api.Poster{}, err
	}
	invitation := a.invitation(cluster)
	poster := api.Poster{URL: invitation.URL(), CertificateWarning: a.guestsAreWarned()}
	if a.leadsThroughPlainPage() {
		poster.URL = invitation.PosterURL(a.where.httpPort)
	}
	return poster, nil
}

// leadsThroughPlainPage is false with a public URL, which says nothing of where the plain port is.
func (a *Appliance) leadsThroughPlainPage() bool { return a.where.public == nil && a.guestsAreWarned() }

func (a *Appliance) guestsAreWarned() bool {
	return a.options.Certificate == nil || a.verifyOwnCertificate() != nil
}

// verifyOwnCertificate judges the operator's certificate as a guest's browser would, going by this machine's roots.
func (a *Appliance) verifyOwnCertificate() error {
	own, intermediates := a.options.Certificate, x509.NewCertPool()
	for _, der := range own.Certificate[1:] {
		if link, err := x509.ParseCertificate(der); err == nil {
			intermediates.AddCert(link)
		}
	}
	_, err := own.Leaf.Verify(x509.VerifyOptions{DNSName: a.where.guestHost(), Intermediates: intermediates})
	return err
}

// venueNotices say why the operator's own certificate will not spare guests the warning.
func (a *Appliance) venueNotices() []string {
	own := a.options.Certificate
	if own == nil {
		return nil
	}
	if host := a.where.guestHost(); own.Leaf.VerifyHostname(host) != nil {
		return []string{fmt.Sprintf("Guests will get a certificate warning: links lead to %s, and --tls-cert is for %q. "+
			"Set --public-url to a name that it has.", host, strings.Join(own.Leaf.DNSNames, ", "))}
	}
	if err := a.verifyOwnCertificate(); err != nil {
		return []string{fmt.Sprintf("Guests may get a certificate warning, since --tls-cert does not verify here (%v). "+
			"Give it a full chain that is in date.", err)}
	}
	return nil
}
