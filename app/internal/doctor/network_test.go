package doctor

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheOperatorsCertificate(t *testing.T) {
	const host, day = "events.example.com", 24 * time.Hour
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	for want, c := range map[string]struct {
		name        string
		from, until time.Duration
	}{
		"FAIL.*expired":               {host, -90 * day, -day},
		"FAIL.*clock":                 {host, day, 90 * day},
		"FAIL.*not for " + host:       {"other.example.com", -day, 90 * day},
		"warn.*does not trust its is": {host, -day, 90 * day},
	} {
		template := &x509.Certificate{DNSNames: []string{c.name}, NotBefore: time.Now().Add(c.from), NotAfter: time.Now().Add(c.until)}
		der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		require.NoError(t, err)
		leaf, err := x509.ParseCertificate(der)
		require.NoError(t, err)

		var out strings.Builder
		r := &report{out: &out}
		r.certificate([]*x509.Certificate{leaf}, host, nil)
		require.Regexp(t, want, out.String())
		require.Equal(t, strings.HasPrefix(want, "FAIL"), r.outcome() != nil)
	}
}
