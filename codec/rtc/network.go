package rtc

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

const (
	// socketBuffer holds the burst of a key unit to or from many peers. The system may grant less.
	socketBuffer = 4 << 20
	// replayWindow must reach back to a packet that is sent again, or SRTP would drop it as a replay.
	replayWindow = 2048
	// maxDatagram is the most that pion's ICE reads. Its default above that is 1500 bytes, which not every sender keeps to.
	maxDatagram = 8192
)

// quiet is for pion, which logs every peer that goes away as an error. Sessions give their own reasons.
var quiet = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

// network is the port that all sessions share.
type network struct {
	address   *net.UDPAddr
	publicIPs func() []net.IP
	udp       ice.UDPMux
	tcp       ice.TCPMux
	settings  webrtc.SettingEngine
}

func listen(config Config) (*network, error) {
	listener, socket, err := bind(config.Host, config.Port)
	if err != nil {
		return nil, fmt.Errorf("listen for WebRTC: %w", err)
	}
	_, _ = socket.SetReadBuffer(socketBuffer), socket.SetWriteBuffer(socketBuffer) // Less only risks loss.

	n := &network{address: socket.LocalAddr().(*net.UDPAddr), publicIPs: config.PublicIPs}
	n.udp = familyMux{ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: socket, Logger: quiet.NewLogger("udp")}), n.address}
	n.tcp = ice.NewTCPMuxDefault(ice.TCPMuxParams{
		Listener: listener, Logger: quiet.NewLogger("tcp"), ReadBufferSize: 64, WriteBufferSize: socketBuffer,
	})

	n.settings.LoggerFactory = quiet
	n.settings.SetLite(true)
	n.settings.SetICEUDPMux(n.udp)
	n.settings.SetICETCPMux(n.tcp)
	n.settings.DisableActiveTCP(true)
	n.settings.SetNetworkTypes([]webrtc.NetworkType{
		webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6, webrtc.NetworkTypeTCP4, webrtc.NetworkTypeTCP6,
	})
	n.settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	n.settings.SetIncludeLoopbackCandidate(true)
	n.settings.SetIPFilter(func(ip net.IP) bool { return n.address.IP.IsUnspecified() || ip.Equal(n.address.IP) })
	n.settings.SetICETimeouts(5*time.Second, 10*time.Second, 2*time.Second)
	n.settings.SetSRTPReplayProtectionWindow(replayWindow)
	return n, nil
}

// bind opens one port number for both protocols. A free TCP port may be taken for UDP, so zero tries a few.
func bind(host string, port int) (net.Listener, *net.UDPConn, error) {
	for attempt := 1; ; attempt++ {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err != nil {
			return nil, nil, err
		}
		socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(listener.Addr().(*net.TCPAddr).AddrPort()))
		if err == nil {
			return listener, socket, nil
		}
		_ = listener.Close()
		if port != 0 || attempt == 20 {
			return nil, nil, err
		}
	}
}

func (n *network) close() { _, _ = n.udp.Close(), n.tcp.Close() }

// candidates lists where peers can reach us now, as values of the SDP attribute (RFC 8839, 5.1).
func (n *network) candidates() ([]string, error) {
	var ips []net.IP
	if n.address.IP.IsUnspecified() {
		addresses, err := net.InterfaceAddrs()
		if err != nil {
			return nil, fmt.Errorf("list this machine's addresses: %w", err)
		}
		for _, address := range addresses {
			if subnet, ok := address.(*net.IPNet); ok && (subnet.IP.To4() != nil || !subnet.IP.IsLinkLocalUnicast()) {
				ips = append(ips, subnet.IP)
			}
		}
	} else {
		ips = append(ips, n.address.IP)
	}
	if n.publicIPs != nil {
		ips = append(ips, n.publicIPs()...)
	}

	const udpPriority, tcpPriority = 126<<24 | 0xffff<<8 | 0xff, 90<<24 | 0xffff<<8 | 0xff // RFC 8445, 5.1.2.1
	var candidates []string
	for i, ip := range ips {
		if ip == nil || slices.ContainsFunc(ips[:i], ip.Equal) {
			continue
		}
		candidates = append(candidates,
			fmt.Sprintf("%d 1 udp %d %s %d typ host", 2*i+1, udpPriority-i<<8, ip, n.address.Port),
			fmt.Sprintf("%d 1 tcp %d %s %d typ host tcptype passive", 2*i+2, tcpPriority-i<<8, ip, n.address.Port))
	}
	return candidates, nil
}

// familyMux shows pion one address for each IP family. A lite agent never uses its own address, and pion
// would otherwise list the machine's addresses only once and read the socket from a goroutine for each.
// Peers are told the real addresses by candidates.
type familyMux struct {
	ice.UDPMux
	address *net.UDPAddr
}

// GetListenAddresses implements ice.UDPMux.
func (m familyMux) GetListenAddresses() []net.Addr {
	if !m.address.IP.IsUnspecified() {
		return []net.Addr{m.address}
	}
	return []net.Addr{
		&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: m.address.Port},
		&net.UDPAddr{IP: net.IPv6loopback, Port: m.address.Port},
	}
}
