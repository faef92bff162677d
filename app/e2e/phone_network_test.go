package e2e

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/nimbus/store/zktest"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestPhonesWorkWhereUDPIsDropped(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	plugIn(t, "wifi", "192.168.7.2/24")
	// Local addresses are looked up first, unless that rule is moved behind ours.
	ip(t, "route add default via 192.168.7.1", "rule add priority 100 lookup local", "rule del priority 0",
		"rule add priority 10 ipproto udp dport 1024-65534 blackhole")
	requireNoUDP(t)

	a := startAppliance(t, "--executors", "0", "--webrtc-port", "8189")
	phone := a.addPhone("phone", 1)
	id := a.node("phone").ID
	camera := a.addCamera(api.CameraConfig{Name: "lens"})
	results := a.follow("lens")
	startBrowser(t).open(camera.CameraPageURL).press("Start camera")
	results.waitForNode("phone")

	// The Wi-Fi drops for so long that both ends give the link up.
	ip(t, "rule add priority 11 ipproto tcp dport 8189 blackhole", "rule add priority 12 ipproto tcp sport 8189 blackhole")
	a.waitForNodeState("phone", api.NodeLost)
	phone.waitForState("connecting")
	ip(t, "rule del priority 11", "rule del priority 12")
	results.waitForNode("phone")
	require.Equal(t, id, a.node("phone").ID)
}

func requireNoUDP(t *testing.T) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = socket.Close() }()
	_, _ = socket.WriteTo([]byte("?"), socket.LocalAddr()) // The system may say at once that it is dropped.
	require.NoError(t, socket.SetReadDeadline(time.Now().Add(100*time.Millisecond)))
	_, _, err = socket.ReadFrom(make([]byte, 1))
	require.Error(t, err)
}

func TestAPhoneWorksForTheOtherAppliancesOfItsSite(t *testing.T) {
	t.Parallel()
	zk := zktest.Start(t)
	host := startOnZooKeeper(t, zk.Addr, "host", "--executors", "0")
	other := startOnZooKeeper(t, zk.Addr, "other", "--executors", "0")
	host.addPhone("phone", 1)
	other.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := other.follow("hall")
	results.waitForNode("phone")

	host.kill()
	results.more(hall.FPS)
	results.waitForNode("phone")
}
