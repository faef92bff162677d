// Package onvif finds network cameras by WS-Discovery, and asks them for their RTSP addresses.
package onvif

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/net/ipv4"
)

const (
	// A probe is sent several times, since Wi-Fi does not repeat a multicast that is lost.
	probes        = 3
	probeInterval = 600 * time.Millisecond
	// maxDevices is for each network.
	maxDevices = 1000
)

// group is where devices listen for probes (WS-Discovery, 2.4).
var group = netip.MustParseAddrPort("239.255.255.250:3702")

// ErrNoNetwork says that there was nowhere to search.
var ErrNoNetwork = errors.New("the appliance is on no network that can be searched; connect it to the cameras' network, and check its --host")

// Device is a camera or recorder that answered a probe.
type Device struct {
	// Address is that of its device service.
	Address     string
	Name, Model string
	ip          netip.Addr
}

// Discover searches every IPv4 network that this machine is on or, if host is valid, only the one
// that has this address. It takes about two seconds.
func Discover(ctx context.Context, host netip.Addr) ([]Device, error) {
	links, err := net.Interfaces()
	if err != nil {
		return nil, fmt.Errorf("list the network interfaces: %w", err)
	}
	var (
		searches sync.WaitGroup
		mu       sync.Mutex
		devices  []Device
		searched bool
	)
	for _, link := range links {
		for _, local := range searchable(link, host) {
			searches.Go(func() {
				found, err := search(ctx, link, local)
				mu.Lock()
				defer mu.Unlock()
				devices, searched = append(devices, found...), searched || err == nil
			})
		}
	}
	if searches.Wait(); !searched {
		return nil, ErrNoNetwork
	}
	slices.SortFunc(devices, func(a, b Device) int { return cmp.Or(a.ip.Compare(b.ip), cmp.Compare(a.Address, b.Address)) })
	return slices.CompactFunc(devices, func(a, b Device) bool { return a.Address == b.Address }), nil
}

// searchable returns the addresses to probe from. It leaves out loopback and VPN tunnels.
func searchable(link net.Interface, host netip.Addr) (addresses []netip.Addr) {
	const wanted, unwanted = net.FlagUp | net.FlagMulticast, net.FlagLoopback | net.FlagPointToPoint
	if link.Flags&(wanted|unwanted) != wanted {
		return nil
	}
	networks, _ := link.Addrs() // An interface that has just gone has none.
	for _, network := range networks {
		prefix, _ := netip.ParsePrefix(network.String())
		if address := prefix.Addr(); address.Is4() && (address == host || !host.IsValid() || host.IsUnspecified()) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func search(ctx context.Context, link net.Interface, local netip.Addr) (devices []Device, err error) {
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(local, 0)))
	if err != nil {
		return nil, err
	}
	defer conn.Close() //nolint:errcheck // Nothing is left to send.
	if err := ipv4.NewPacketConn(conn).SetMulticastInterface(&link); err != nil {
		return nil, err
	}
	probe, buffer := fmt.Appendf(nil, probeFormat, uuid.NewString()), make([]byte, 1<<16)
	for sent := 0; sent < probes && ctx.Err() == nil; sent++ {
		if _, err := conn.WriteToUDPAddrPort(probe, group); err != nil {
			return devices, err
		}
		for err := conn.SetReadDeadline(time.Now().Add(probeInterval)); err == nil; {
			size, from, readErr := conn.ReadFromUDPAddrPort(buffer)
			err = readErr
			if device, ok := parseMatch(buffer[:max(size, 0)], from.Addr()); ok && len(devices) < maxDevices && !slices.Contains(devices, device) {
				devices = append(devices, device)
			}
		}
	}
	return devices, nil
}

const probeFormat = xml.Header + `<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"` +
	` xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing" xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery"` +
	` xmlns:dn="http://www.onvif.org/ver10/network/wsdl"><s:Header><a:MessageID>urn:uuid:%s</a:MessageID>` +
	`<a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To>` +
	`<a:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe</a:Action></s:Header>` +
	`<s:Body><d:Probe><d:Types>dn:NetworkVideoTransmitter</d:Types></d:Probe></s:Body></s:Envelope>`

// parseMatch reads the answer to a probe. Printers and Windows machines answer too, whatever was asked for.
func parseMatch(message []byte, from netip.Addr) (device Device, ok bool) {
	var match struct {
		Types     string `xml:"Body>ProbeMatches>ProbeMatch>Types"`
		Scopes    string `xml:"Body>ProbeMatches>ProbeMatch>Scopes"`
		Addresses string `xml:"Body>ProbeMatches>ProbeMatch>XAddrs"`
	}
	if decode(message, &match) != nil || !strings.Contains(match.Types, "NetworkVideoTransmitter") {
		return device, false
	}
	for address := range strings.FieldsSeq(match.Addresses) {
		if service, err := onHost(address, from.String(), "http", "https"); err == nil {
			device := Device{Address: service.String(), Name: scope(match.Scopes, "name"), Model: scope(match.Scopes, "hardware"), ip: from}
			return device, true
		}
	}
	return device, false
}

func scope(scopes, kind string) string {
	for scope := range strings.FieldsSeq(scopes) {
		if value, ok := strings.CutPrefix(scope, "onvif://www.onvif.org/"+kind+"/"); ok {
			plain, _ := url.PathUnescape(value)
			return label(cmp.Or(plain, value))
		}
	}
	return ""
}
