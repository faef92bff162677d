// Package address finds the address at which guests are most likely to reach this machine.
package address

import (
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Local returns this machine's usable addresses, the best for guests first and loopback last.
// It is never empty, and sends no packet.
func Local() []netip.Addr {
	links, err := readLinks()
	if err != nil {
		slog.Debug("cannot list the network interfaces", "error", err)
	}
	if ranked := rank(links); len(ranked) > 0 {
		return ranked
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
}

// ReachOf says who can reach one of this machine's addresses.
func ReachOf(address netip.Addr) Reach {
	links, _ := readLinks() // The address alone then decides.
	for _, link := range links {
		if slices.Contains(link.addresses, address) {
			return candidate{link, address}.reach()
		}
	}
	return candidate{link{ethernet: true}, address}.reach()
}

// readLinks describes the interfaces. What comes from /proc and /sys is known only on Linux;
// macOS gives its interfaces names that say enough.
func readLinks() ([]link, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	routes, _ := os.ReadFile("/proc/net/route")
	gateways := defaultRoutes(string(routes))
	var links []link
	for _, device := range interfaces {
		links = append(links, link{
			name:      device.Name,
			flags:     device.Flags,
			ethernet:  len(device.HardwareAddr) > 0,
			physical:  inSysfs(device.Name, "device"),
			wireless:  inSysfs(device.Name, "phy80211"),
			gateway:   gateways[device.Name],
			addresses: addressesOf(device),
		})
	}
	return links, nil
}

func addressesOf(device net.Interface) []netip.Addr {
	// This fails for an interface that has just gone, which has no addresses.
	networks, _ := device.Addrs()
	var addresses []netip.Addr
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses
}

func inSysfs(device, attribute string) bool {
	_, err := os.Lstat(filepath.Join("/sys/class/net", device, attribute))
	return err == nil
}

// defaultRoutes returns the interfaces that have a default route in the text of /proc/net/route.
func defaultRoutes(table string) map[string]bool {
	const name, destination, mask = 0, 1, 7
	interfaces := map[string]bool{}
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > mask && fields[destination] == "00000000" && fields[mask] == "00000000" {
			interfaces[fields[name]] = true
		}
	}
	return interfaces
}
