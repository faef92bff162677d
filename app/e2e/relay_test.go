package e2e

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/internal/relaytest"
)

// addNodeBehindRelay joins a node whose link the test can watch and cut.
func (a *appliance) addNodeBehindRelay(name string) (*process, *relaytest.Relay) {
	invitation := invitationOf(a.tb, a.cluster())
	network := relaytest.Start(a.tb, invitation.Address, 0)
	invitation.Address = network.Address
	node := startNode(a.tb, invitation.URL(), name)
	a.waitForWorker(name)
	return node, network
}

func freePort(tb testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
