package trust

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// must takes a value whose making can only fail if the system is broken.
func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMarshalledAuthorityIsTheSameOne(t *testing.T) {
	authority := must(NewAuthority())
	again, err := ParseAuthority(authority.Marshal())
	require.NoError(t, err)
	assert.Regexp(t, "^[a-z2-7]{26}$", authority.Fingerprint())
	assert.Equal(t, authority.Fingerprint(), again.Fingerprint())
	assert.True(t, authority.Covers(must(again.Issue([]string{"a"})), []string{"a"}))
	assert.NotContains(t, string(authority.CertificatePEM()), "PRIVATE")

	for _, data := range [][]byte{nil, authority.CertificatePEM(), must(NewIdentity()).Marshal()} {
		_, err := ParseAuthority(data)
		assert.Error(t, err)
	}
}

func TestIssuedCertificateSuitsBrowsers(t *testing.T) {
	authority := must(NewAuthority())
	hosts := []string{"Laptop.local.", "bühne.test", "192.168.1.20", "[::1]", "fd00::1%eth0"}
	cert, err := authority.Issue(hosts)
	require.NoError(t, err)
	assert.True(t, authority.Covers(cert, hosts))
	assert.LessOrEqual(t, cert.Leaf.NotAfter.Sub(cert.Leaf.NotBefore), 398*day)
	assert.Equal(t, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, cert.Leaf.ExtKeyUsage)

	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(authority.CertificatePEM()))
	for _, name := range []string{"laptop.local", "xn--bhne-0ra.test", "192.168.1.20", "::1", "fd00::1"} {
		for _, clockError := range []time.Duration{-29 * day, 0, 300 * day} {
			_, err := cert.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name, CurrentTime: time.Now().Add(clockError)})
			assert.NoError(t, err, name)
		}
	}
	for _, hosts := range [][]string{nil, {""}, {"laptop:8443"}} {
		_, err := authority.Issue(hosts)
		assert.Error(t, err, hosts)
	}
}

func TestCovers(t *testing.T) {
	authority, hosts := must(NewAuthority()), []string{"localhost", "10.0.0.2"}
	issued := func(age time.Duration) tls.Certificate { return must(authority.issue(hosts, time.Now().Add(-age))) }

	assert.True(t, authority.Covers(issued(300*day), hosts[:1]))
	assert.False(t, authority.Covers(issued(0), []string{"localhost", "10.0.0.3"}), "a new address")
	assert.False(t, authority.Covers(issued(350*day), hosts), "near expiry")
	assert.False(t, authority.Covers(issued(-40*day), hosts), "made by a clock that was ahead")
	assert.False(t, must(NewAuthority()).Covers(issued(0), hosts), "another authority's")
	assert.False(t, authority.Covers(tls.Certificate{}, hosts))
}
