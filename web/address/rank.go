package address

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/mobilestorm/mobilestorm/internal/order"
)

// link is a network interface.
type link struct {
	name  string
	flags net.Flags
	// ethernet is true if it has a hardware address, as Wi-Fi does too.
	ethernet bool
	// physical is true if a device is known to be behind it.
	physical bool
	wireless bool
	// gateway is true if it has a default route, whether or not a VPN's outranks it.
	gateway   bool
	addresses []netip.Addr
}

// Reach says who can reach an address.
type Reach int

// The reaches, from the most useful to the least.
const (
	LAN Reach = iota
	VPN
	HostOnly
	LinkLocal
	Loopback
)

// String completes "this address is".
func (r Reach) String() string {
	return [...]string{
		LAN: "on a local network", VPN: "a VPN’s", HostOnly: "a container or virtual machine bridge’s",
		LinkLocal: "self-assigned, as when no router answers", Loopback: "for this machine only",
	}[r]
}

// How interface names start, on Linux and macOS. VPNs that carry no Ethernet frames are known without a name.
var (
	vpnNames      = []string{"tap", "tun", "utun", "vpn", "zt", "feth", "ham"}
	hostOnlyNames = []string{
		"docker", "br-", "veth", "podman", "cni", "flannel", "cali", "cilium", "kube", "lxc", "lxd", "incus", "waydroid",
		"virbr", "vnet", "vboxnet", "vmnet", "vmenet", "vnic", "mpqemu", "bridge", "awdl", "llw", "anpi", "dummy",
	}
)

type candidate struct {
	link
	address netip.Addr
}

// rank orders the usable addresses of links. Equals keep the system's order, so the answer is steady.
func rank(links []link) []netip.Addr {
	var candidates []candidate
	for _, link := range links {
		for _, address := range link.addresses {
			if c := (candidate{link, address}); c.usable() {
				candidates = append(candidates, c)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(a.reach(), b.reach()),
			order.TrueFirst(a.address.Is4(), b.address.Is4()),
			order.TrueFirst(a.wireless, b.wireless), // Guests' phones are on Wi-Fi.
			order.TrueFirst(a.gateway, b.gateway),
			order.TrueFirst(a.physical, b.physical),
			order.TrueFirst(a.address.IsPrivate(), b.address.IsPrivate()),
		)
	})
	var ranked []netip.Addr
	for _, c := range candidates {
		if !slices.Contains(ranked, c.address) {
			ranked = append(ranked, c.address)
		}
	}
	return ranked
}

// usable leaves out IPv6 link-local addresses: they need a zone, which browsers do not take.
func (c candidate) usable() bool {
	const connected = net.FlagUp | net.FlagRunning
	needsZone := c.address.Is6() && c.address.IsLinkLocalUnicast()
	return c.flags&connected == connected && !needsZone
}

func (c candidate) reach() Reach {
	switch {
	case c.address.IsLoopback():
		return Loopback
	case c.address.IsLinkLocalUnicast():
		return LinkLocal
	case c.flags&net.FlagLoopback != 0:
		return HostOnly
	case c.flags&net.FlagPointToPoint != 0, !c.ethernet, c.named(vpnNames):
		return VPN
	case c.named(hostOnlyNames) && !c.gateway: // A bridge with a default route is how a VM host joins its LAN.
		return HostOnly
	default:
		return LAN
	}
}

func (l link) named(prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(l.name, prefix) })
}
