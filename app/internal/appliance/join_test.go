package appliance

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheLobbyLimitsEachAddressAndAllOfThem(t *testing.T) {
	var l lobby
	address := func(n int) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(n)}) }
	var leaves []func()
	for i := range lobbySize {
		leave, err := l.enter(address(i / lobbyPerAddress))
		require.NoError(t, err)
		leaves = append(leaves, leave)
		if i == lobbyPerAddress-1 {
			_, err = l.enter(address(0))
			require.ErrorContains(t, err, "try again")
		}
	}
	_, err := l.enter(address(200))
	require.ErrorContains(t, err, "try again")

	for _, leave := range leaves {
		leave()
		leave()
	}
	require.Zero(t, l.total)
	require.Empty(t, l.waiting)
}
