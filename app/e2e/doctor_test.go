package e2e

import (
	"net"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node/trust"
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	doctor := func(status int, flags []string, findings ...string) {
		t.Helper()
		stdout, _, got := run(t, slices.Concat([]string{"doctor"}, flags)...)
		for _, finding := range append(findings, `ok +software +[\d.]+ ms`, `ok +face mesh`) {
			require.Regexp(t, finding, stdout)
		}
		require.Equal(t, status, got, stdout)
	}
	a := startAppliance(t, "--executors", "0")
	joinURL := a.cluster().JoinURL
	doctor(0, a.args[1:], `ok +appliance`, `ok +HTTPS +for 127.0.0.1 until`, `warn +address +guests may not reach`)
	doctor(0, []string{"--join", joinURL}, `ok +certificate`)
	require.Empty(t, a.cluster().Nodes)

	stranger, err := trust.NewAuthority()
	require.NoError(t, err)
	forged, err := trust.ParseInvitation(joinURL)
	require.NoError(t, err)
	forged.Fingerprint = stranger.Fingerprint()
	doctor(1, []string{"--join", forged.URL()}, `FAIL +certificate`)

	a.terminate()
	taken, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer taken.Close() //nolint:errcheck // Nothing was sent.
	port := strconv.Itoa(taken.LocalAddr().(*net.UDPAddr).Port)
	doctor(1, append(a.args[1:], "--webrtc-port", port, "--decoder", "mediacodec"),
		`FAIL +--webrtc-port +`+port+`/udp is in use`, `FAIL +mediacodec +this FFmpeg was built without it`)
}
