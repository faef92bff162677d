// Package trust holds the one certificate authority, the nodes' identities and the invitations that connect the two.
package trust

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

const (
	day = 24 * time.Hour
	// leafLifetime is within the 398 days that the strictest browsers accept.
	leafLifetime = 397 * day
	// clockMargin is how wrong a guest's clock may be, either way, before a leaf looks invalid to it.
	clockMargin = 30 * day
)

// Authority signs the certificates of appliances. Nodes know it by its fingerprint.
type Authority struct {
	keyPair
}

// NewAuthority makes an authority with a fresh key.
func NewAuthority() (*Authority, error) {
	// Trust stores look authorities up by name, so no two should share one.
	template := timeless("Mobile Storm authority " + rand.Text()[:8])
	template.IsCA, template.BasicConstraintsValid, template.MaxPathLenZero = true, true, true
	template.KeyUsage = x509.KeyUsageCertSign
	pair, err := newKeyPair(template)
	if err != nil {
		return nil, err
	}
	return &Authority{pair}, nil
}

// ParseAuthority reads what Marshal wrote.
func ParseAuthority(data []byte) (*Authority, error) {
	pair, err := parseKeyPair(data)
	if err != nil {
		return nil, fmt.Errorf("read the certificate authority: %w", err)
	}
	if !pair.certificate.Leaf.IsCA {
		return nil, errors.New("read the certificate authority: this certificate may not sign others")
	}
	return &Authority{pair}, nil
}

// Fingerprint names the authority's key in 26 lower-case letters and digits, which is 130 bits.
func (a *Authority) Fingerprint() string {
	return fingerprint(a.certificate.Leaf)
}

// CertificatePEM is the public half, for a client's list of trusted roots.
func (a *Authority) CertificatePEM() []byte {
	return encodeCertificate(a.certificate.Leaf.Raw)
}

// Issue makes a server certificate for the given names and IP addresses, with the authority in its chain.
func (a *Authority) Issue(hosts []string) (tls.Certificate, error) {
	return a.issue(hosts, time.Now())
}

func (a *Authority) issue(hosts []string, now time.Time) (tls.Certificate, error) {
	if len(hosts) == 0 {
		return tls.Certificate{}, errors.New("a certificate needs at least one name or address")
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Mobile Storm"},
		NotBefore:             now.Add(-clockMargin),
		NotAfter:              now.Add(leafLifetime - clockMargin),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, host := range hosts {
		name, err := canonicalHost(host)
		if err != nil {
			return tls.Certificate{}, err
		}
		if address, err := netip.ParseAddr(name); err == nil {
			template.IPAddresses = append(template.IPAddresses, address.AsSlice())
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	key, err := newKey()
	if err != nil {
		return tls.Certificate{}, err
	}
	certificate, err := sign(template, key, a.certificate.Leaf, a.certificate.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	certificate.Certificate = append(certificate.Certificate, a.certificate.Leaf.Raw)
	return certificate, nil
}

// Covers reports whether cert can stay in use: it is this authority's, valid, not near expiry, and names all hosts.
func (a *Authority) Covers(cert tls.Certificate, hosts []string) bool {
	if len(cert.Certificate) == 0 {
		return false
	}
	leaf, err := x509.ParseCertificate(cert.Certificate[0])
	if err != nil || leaf.CheckSignatureFrom(a.certificate.Leaf) != nil {
		return false
	}
	if now := time.Now(); now.Before(leaf.NotBefore) || now.Add(clockMargin).After(leaf.NotAfter) {
		return false
	}
	for _, host := range hosts {
		if name, err := canonicalHost(host); err != nil || leaf.VerifyHostname(name) != nil {
			return false
		}
	}
	return true
}

// canonicalHost spells a name or an address the way certificates do.
func canonicalHost(host string) (string, error) {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.Unmap().WithZone("").String(), nil
	}
	name, err := idna.ToASCII(strings.ToLower(strings.TrimSuffix(host, ".")))
	if err != nil || name == "" || strings.ContainsAny(name, ":/") {
		return "", fmt.Errorf("%q is neither a host name nor an IP address", host)
	}
	return name, nil
}
