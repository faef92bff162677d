package rtsp

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/pion/rtp"
)

const (
	// udpPatience is how long a datagram may be late. RTSP never sends one again, so this is short.
	udpPatience = 150 * time.Millisecond
	// readBuffer holds the burst of a large key unit. The system may grant less.
	readBuffer = 4 << 20
)

// tap is an RTP socket whose packets we take before gortsplib does, since it drops datagrams above
// 1472 bytes, waits for 64 packets after a loss however long they take, and discards what is
// still unread at TEARDOWN. It gets them too, for its time-outs and receiver reports.
type tap struct {
	*net.UDPConn
	receive  func(from netip.AddrPort, packet *rtp.Packet)
	datagram [1 << 16]byte
}

func newTap(conn *net.UDPConn, receive func(netip.AddrPort, *rtp.Packet)) *tap {
	_ = conn.SetReadBuffer(readBuffer) // A smaller buffer only risks loss, which is reported.
	return &tap{UDPConn: conn, receive: receive}
}

// ReadFrom implements net.PacketConn.
func (t *tap) ReadFrom(buffer []byte) (int, net.Addr, error) {
	size, from, err := t.ReadFromUDPAddrPort(t.datagram[:])
	if err != nil {
		return 0, nil, err
	}
	var packet rtp.Packet
	if packet.Unmarshal(bytes.Clone(t.datagram[:size])) == nil {
		t.receive(netip.AddrPortFrom(from.Addr().Unmap(), from.Port()), &packet)
	}
	return copy(buffer, t.datagram[:size]), net.UDPAddrFromAddrPort(from), nil
}

// hostOf is the IP address of one end of a TCP connection.
func hostOf(end net.Addr) netip.Addr {
	return end.(*net.TCPAddr).AddrPort().Addr().Unmap()
}

// listenPair finds a free even port for RTP with the next one free for RTCP (RFC 3550, section 11).
func listenPair(ip net.IP) (media, control *net.UDPConn, err error) {
	for range 100 {
		first, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip})
		if err != nil {
			return nil, nil, fmt.Errorf("open a UDP port for RTSP: %w", err)
		}
		port := first.LocalAddr().(*net.UDPAddr).Port
		second, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip, Port: port ^ 1})
		switch {
		case err != nil:
			_ = first.Close()
		case port%2 == 0:
			return first, second, nil
		default:
			return second, first, nil
		}
	}
	return nil, nil, errors.New("no two neighbouring UDP ports are free for RTSP")
}
