package appliance

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/web"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	passOnTimeout = 3 * time.Second
	maxAnswer     = 64 << 10
)

// passOn takes a browser's offer to another appliance of this site, and to nowhere else.
// The data channel then runs straight between those two, and outlives this appliance.
func (a *Appliance) passOn(ctx context.Context, request web.LinkRequest) (answer string, err error) {
	view := a.view()
	self, _ := view.Appliance(a.id)
	if !slices.ContainsFunc(view.Appliances, func(other nimbus.Appliance) bool {
		return other.ID != a.id && other.Site == self.Site && other.Address == request.Appliance
	}) {
		return "", api.Errorf(api.NotFound, "this site has no other appliance at %q", request.Appliance)
	}
	ctx, cancel := context.WithTimeout(ctx, passOnTimeout)
	defer cancel()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+request.Appliance+"/join/link", strings.NewReader(request.Offer))
	if err != nil {
		return "", err
	}
	post.Header.Set("Authorization", "Bearer "+request.Token)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: a.applianceRoots()}, DisableKeepAlives: true}
	reply, err := transport.RoundTrip(post)
	if err != nil {
		return "", api.Errorf(api.Unavailable, "the appliance at %s cannot be reached: %v", request.Appliance, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxAnswer))
	if err != nil || reply.StatusCode != http.StatusOK {
		return "", api.Errorf(api.Unavailable, "the appliance at %s did not take the offer: %s", request.Appliance, reply.Status)
	}
	return string(body), nil
}

// applianceRoots has the system's as well as ours, since an appliance may show the operator's own certificate.
func (a *Appliance) applianceRoots() *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(a.authority.CertificatePEM())
	return roots
}
