package trust

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base32"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"
)

const fingerprintLength = 26

// keyPair is a private key with its self-signed certificate.
type keyPair struct {
	certificate tls.Certificate
	encoded     []byte
}

func newKeyPair(template *x509.Certificate) (keyPair, error) {
	key, err := newKey()
	if err != nil {
		return keyPair{}, err
	}
	certificate, err := sign(template, key, template, key)
	if err != nil {
		return keyPair{}, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return keyPair{}, fmt.Errorf("encode a key: %w", err)
	}
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	return keyPair{certificate, append(encodeCertificate(certificate.Leaf.Raw), keyPEM...)}, nil
}

func parseKeyPair(data []byte) (keyPair, error) {
	certificate, err := tls.X509KeyPair(data, data)
	return keyPair{certificate, slices.Clone(data)}, err
}

// Marshal returns the certificate and its private key as PEM. Keep it secret.
func (p keyPair) Marshal() []byte {
	return slices.Clone(p.encoded)
}

// newKey uses P-256, the one quick kind of key that every browser accepts.
func newKey() (*ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("make a key: %w", err)
	}
	return key, nil
}

// timeless starts a certificate that is valid whatever the clock said when it was made.
// Its end is the date that RFC 5280, section 4.1.2.5, reserves for "no expiry".
func timeless(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC),
		NotAfter:  time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC),
	}
}

func sign(template *x509.Certificate, key *ecdsa.PrivateKey, issuer *x509.Certificate, issuerKey crypto.PrivateKey) (tls.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("sign a certificate: %w", err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("sign a certificate: %w", err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, nil
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// fingerprint names a certificate's public key.
func fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:fingerprintLength])
}
