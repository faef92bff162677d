package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// air carries packets between two tunnel devices as bad Wi-Fi does. Not every kernel has netem.
type air struct{ blackout atomic.Bool }

const (
	airLoss   = 0.05
	airJitter = 100 * time.Millisecond
)

func openTunnel(t *testing.T, name string) *os.File {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skipf("this machine has no tunnel devices: %v", err)
	}
	request, err := unix.NewIfreq(name)
	require.NoError(t, err)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	require.NoError(t, unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	tunnel := os.NewFile(uintptr(fd), name)
	t.Cleanup(func() { _ = tunnel.Close() })
	return tunnel
}

// carry delays each packet on its own, which also reorders them.
func (a *air) carry(from, to *os.File) {
	for buffer := make([]byte, 2048); ; {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		if packet := slices.Clone(buffer[:size]); rand.Float64() >= airLoss && !a.blackout.Load() {
			time.AfterFunc(rand.N(airJitter), func() { _, _ = to.Write(packet) })
		}
	}
}

const applianceOnAir = "10.9.0.1"

// addNodeOverAir runs a node in a network namespace of its own.
func (a *appliance) addNodeOverAir(t *testing.T, number int) *air {
	near, far, address := fmt.Sprint("near", number), fmt.Sprint("far", number), fmt.Sprint("10.9.1.", number)
	wifi, nearEnd, farEnd := &air{}, openTunnel(t, near), openTunnel(t, far)
	go wifi.carry(nearEnd, farEnd)
	go wifi.carry(farEnd, nearEnd)

	setUp := fmt.Sprintf(`echo apart; until ip link set %[1]s up 2>/dev/null; do sleep 0.05; done
		ip address add %[2]s peer %[3]s dev %[1]s && exec "$@"`, far, address, applianceOnAir)
	node := start(t, nil, "unshare", "--net", "sh", "-c", setUp, "sh",
		binary(t), "node", "--join", a.cluster().JoinURL, "--name", fmt.Sprint("phone ", number), "--executors", "1", "--data", t.TempDir())
	node.await("apart")
	ip(t, fmt.Sprintf("link set %s netns %d", far, node.command.Process.Pid),
		fmt.Sprintf("address add %s peer %s dev %s", applianceOnAir, address, near), "link set "+near+" up")
	return wifi
}

func TestNoFrameIsLostOverBadWiFiAndThroughABlackout(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	a := startAppliance(t, "--executors", "0", "--host", "", "--public-url", "https://"+applianceOnAir+":8443", "--https-port", "8443")
	var links []*air
	for number := 1; number <= 3; number++ {
		links = append(links, a.addNodeOverAir(t, number))
	}
	for number := range links {
		a.waitForWorker(fmt.Sprint("phone ", number+1))
	}
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.waitForNode("phone 1")
	links[0].blackout.Store(true)
	time.Sleep(5 * time.Second)
	links[0].blackout.Store(false)
	results.more(4 * hall.FPS)
	a.waitForWorker("phone 1")
	results.requireWhole(hall)

	activity, err := a.Activity(t.Context(), api.DefaultCluster)
	require.NoError(t, err)
	t.Logf("longest pause %v", longestPause(results.all()))
	for _, event := range activity.Events {
		t.Log(event.Time.Format("05.0"), event.Message)
		require.False(t, event.Kind == api.EventLost && !strings.HasPrefix(event.Message, "phone 1"), event.Message)
	}
}
