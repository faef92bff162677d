package trust

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// Protocol is the ALPN name of node links, which share the HTTPS port.
const Protocol = "mobilestorm"

// idLength gives 80 bits: short enough for a table, and too long to search for another node's id.
const idLength = 16

// ErrUnknownAuthority means that the server is not an appliance of the join link's cluster.
var ErrUnknownAuthority = errors.New("the server's certificate does not match the join link; get a fresh link from the operator")

// Identity is a node's key. No authority signs it: a join token is what admits a node.
type Identity struct {
	keyPair
}

// NewIdentity makes an identity with a fresh key.
func NewIdentity() (Identity, error) {
	template := timeless("Mobile Storm node")
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	pair, err := newKeyPair(template)
	return Identity{pair}, err
}

// ParseIdentity reads what Marshal wrote.
func ParseIdentity(data []byte) (Identity, error) {
	pair, err := parseKeyPair(data)
	if err != nil {
		return Identity{}, fmt.Errorf("read the node's identity: %w", err)
	}
	return Identity{pair}, nil
}

// ID is what PeerID gives an appliance for this node.
func (i Identity) ID() string {
	return nodeID(i.certificate.Leaf)
}

// ClientConfig is a node's side of a link. It trusts any leaf that the authority with that fingerprint signed.
// Names and dates do not count, because appliances change address and phones have wrong clocks.
func (i Identity) ClientConfig(fingerprint string) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		NextProtos:         []string{Protocol},
		Certificates:       []tls.Certificate{i.certificate},
		InsecureSkipVerify: true, // VerifyConnection replaces the check against the system's roots.
		VerifyConnection: func(state tls.ConnectionState) error {
			return verifyChain(state.PeerCertificates, fingerprint)
		},
	}
}

func verifyChain(chain []*x509.Certificate, authority string) error {
	if len(chain) < 2 || fingerprint(chain[1]) != authority || chain[0].CheckSignatureFrom(chain[1]) != nil {
		return ErrUnknownAuthority
	}
	return nil
}

// ServerConfig is an appliance's side of a link. It takes any client that proves to hold a key.
func ServerConfig(cert tls.Certificate) *tls.Config {
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		NextProtos:   []string{Protocol},
		Certificates: []tls.Certificate{cert},
		ClientAuth:   tls.RequireAnyClientCert,
	}
}

// PeerID is the id of the node at the other end of a finished handshake, or "" if it showed no certificate.
func PeerID(state tls.ConnectionState) string {
	if len(state.PeerCertificates) == 0 {
		return ""
	}
	return nodeID(state.PeerCertificates[0])
}

func nodeID(certificate *x509.Certificate) string {
	return fingerprint(certificate)[:idLength]
}
