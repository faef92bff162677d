package address

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parseLink reads a name followed by addresses and traits.
func parseLink(text string) link {
	words := strings.Fields(text)
	has := func(trait string) bool { return slices.Contains(words[1:], trait) }
	l := link{
		name: words[0], flags: net.FlagUp | net.FlagRunning,
		ethernet: !has("no-mac"), physical: has("physical"), wireless: has("wireless"), gateway: has("gateway"),
	}
	for trait, flag := range map[string]net.Flags{"unplugged": net.FlagRunning, "tunnel": net.FlagPointToPoint, "loopback": net.FlagLoopback} {
		if has(trait) {
			l.flags ^= flag
		}
	}
	for _, word := range words {
		if address, err := netip.ParseAddr(word); err == nil {
			l.addresses = append(l.addresses, address)
		}
	}
	return l
}

func TestRank(t *testing.T) {
	for _, test := range []struct {
		name  string
		links []string
		want  string
	}{
		{"a VPN holds the default route", []string{
			"lo loopback no-mac ::1 127.0.0.1", "tun0 tunnel no-mac gateway 10.8.0.2", "docker0 172.17.0.1",
			"wlp2s0 physical wireless fe80::1 2001:db8::5 192.168.1.20",
		}, "192.168.1.20 2001:db8::5 10.8.0.2 172.17.0.1 127.0.0.1 ::1"},
		{"VPNs of any name, and those that carry Ethernet", []string{
			"office no-mac gateway 10.1.0.2", "tap0 gateway 10.2.0.2", "ztabcdef 10.3.0.2", "eth0 physical 203.0.113.9",
		}, "203.0.113.9 10.1.0.2 10.2.0.2 10.3.0.2"},
		{"macOS with virtual machines", []string{
			"lo0 loopback no-mac 127.0.0.1", "bridge100 192.168.64.1", "vmnet8 172.16.5.1", "utun4 tunnel no-mac 100.64.0.7",
			"en5 169.254.3.4", "en0 10.0.0.12", "awdl0 fe80::2",
		}, "10.0.0.12 100.64.0.7 192.168.64.1 172.16.5.1 169.254.3.4 127.0.0.1"},
		{"the laptop is the hotspot", []string{
			"eth0 physical gateway 192.168.1.20", "wlan0 physical wireless 10.42.0.1",
		}, "10.42.0.1 192.168.1.20"},
		{"the cameras have a cable of their own", []string{
			"eth0 physical 192.168.0.2", "eth1 physical gateway 10.0.0.2",
		}, "10.0.0.2 192.168.0.2"},
		{"the LAN is on a bridge", []string{
			"virbr0 192.168.122.1", "br-3f2a 172.18.0.1", "bridge0 gateway 192.168.1.20",
		}, "192.168.1.20 192.168.122.1 172.18.0.1"},
		{"a bridge of unknown name, at a venue with no router", []string{
			"lab 10.5.0.1", "enp3s0 physical 192.168.1.20",
		}, "192.168.1.20 10.5.0.1"},
		{"the LAN's range is one that VPNs and containers use", []string{
			"docker0 172.17.0.1", "wlan0 wireless 100.64.0.9", "eth0 172.17.9.9",
		}, "100.64.0.9 172.17.9.9 172.17.0.1"},
		{"private before public", []string{"eth0 gateway 203.0.113.9 10.0.0.2"}, "10.0.0.2 203.0.113.9"},
		{"the office's address is left on an unplugged cable", []string{
			"lo loopback no-mac 127.0.0.1 10.255.255.254", "eth0 physical gateway unplugged 10.0.0.2",
		}, "10.255.255.254 127.0.0.1"},
		{"one address twice", []string{"eth0 10.0.0.2", "eth1 10.0.0.2"}, "10.0.0.2"},
	} {
		var links []link
		for _, text := range test.links {
			links = append(links, parseLink(text))
		}
		assert.Equal(t, "["+test.want+"]", fmt.Sprint(rank(links)), test.name)
	}
}

func TestDefaultRoutes(t *testing.T) {
	const table = `Iface	Destination	Gateway 	Flags	RefCnt	Use	Metric	Mask		MTU	Window	IRTT
tun0	00000000	0100080A	0003	0	0	0	00000080	0	0	0
wlan0	00000000	0101A8C0	0003	0	0	600	00000000	0	0	0
docker0	000011AC	00000000	0001	0	0	0	0000FFFF	0	0	0
`
	assert.Equal(t, map[string]bool{"wlan0": true}, defaultRoutes(table))
}

func TestLocalEndsWithLoopback(t *testing.T) {
	addresses := Local()
	require.NotEmpty(t, addresses)
	assert.True(t, addresses[len(addresses)-1].IsLoopback(), addresses)
}

func BenchmarkLocal(b *testing.B) {
	for b.Loop() {
		Local()
	}
}
