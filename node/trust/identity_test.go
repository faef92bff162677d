package trust

import (
	"crypto/tls"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// handshake returns what the server learnt, and each side's error.
func handshake(t *testing.T, cert tls.Certificate, client *tls.Config) (state tls.ConnectionState, serverErr, clientErr error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	near, far := must(net.Dial("tcp", listener.Addr().String())), must(listener.Accept())
	t.Cleanup(func() { _, _, _ = listener.Close(), near.Close(), far.Close() })

	clientDone := make(chan error)
	go func() { clientDone <- tls.Client(near, client).HandshakeContext(t.Context()) }()
	server := tls.Server(far, ServerConfig(cert))
	serverErr = server.HandshakeContext(t.Context())
	return server.ConnectionState(), serverErr, <-clientDone
}

func TestNodeIsKnownByItsKey(t *testing.T) {
	authority, first := must(NewAuthority()), must(NewIdentity())
	restarted, err := ParseIdentity(first.Marshal())
	require.NoError(t, err)
	// Neither the name nor the date of this one is right.
	cert := must(authority.issue([]string{"office.test"}, time.Now().Add(-1000*day)))

	state, serverErr, clientErr := handshake(t, cert, restarted.ClientConfig(authority.Fingerprint()))
	require.NoError(t, serverErr)
	require.NoError(t, clientErr)
	assert.Equal(t, Protocol, state.NegotiatedProtocol)
	assert.Equal(t, first.ID(), PeerID(state))
	assert.Regexp(t, "^[a-z2-7]{16}$", first.ID())
	assert.NotEqual(t, first.ID(), must(NewIdentity()).ID())

	_, err = ParseIdentity([]byte("damaged"))
	assert.Error(t, err)
}

func TestNodeTrustsOneAuthority(t *testing.T) {
	ours, theirs, node := must(NewAuthority()), must(NewAuthority()), must(NewIdentity())
	hosts := []string{"127.0.0.1"}
	borrowedChain := must(theirs.Issue(hosts))
	borrowedChain.Certificate[1] = ours.certificate.Leaf.Raw

	for name, cert := range map[string]tls.Certificate{
		"another authority":               must(theirs.Issue(hosts)),
		"our authority behind their leaf": borrowedChain,
		"self-signed":                     theirs.certificate,
	} {
		_, _, err := handshake(t, cert, node.ClientConfig(ours.Fingerprint()))
		assert.ErrorIs(t, err, ErrUnknownAuthority, name)
	}
}

func TestServerNeedsAClientKey(t *testing.T) {
	authority := must(NewAuthority())
	client := must(NewIdentity()).ClientConfig(authority.Fingerprint())
	client.Certificates = nil
	state, err, _ := handshake(t, must(authority.Issue([]string{"127.0.0.1"})), client)
	assert.Error(t, err)
	assert.Empty(t, PeerID(state))
}
