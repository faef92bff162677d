package appliance

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/web/address"
)

const loopback = "127.0.0.1"

// whereabouts says how the appliance is reached. It follows the machine from one network to another.
type whereabouts struct {
	// bound is nil when listening on every address.
	bound                         net.IP
	public                        *url.URL
	httpPort, httpsPort, rtspPort int

	// lan is the machine's best address for guests.
	lan         atomic.Pointer[net.IP]
	certificate atomic.Pointer[tls.Certificate]
}

// locate returns the best address for guests, and all the names that the certificate should have.
func (w *whereabouts) locate() (lan net.IP, hosts []string) {
	if lan = w.bound; lan == nil {
		lan = address.Local()[0].AsSlice()
	}
	hosts = []string{lan.String(), loopback, "localhost"}
	if w.public != nil {
		hosts = append(hosts, w.public.Hostname())
	}
	return lan, hosts
}

// fallbacks are the machine's other addresses, one of which becomes the best while the Wi-Fi is down.
// A certificate that names them too is still in use when it comes back.
func (w *whereabouts) fallbacks(named []string) (hosts []string) {
	if w.bound != nil {
		return nil
	}
	for _, other := range address.Local() {
		if !slices.Contains(named, other.String()) {
			hosts = append(hosts, other.String())
		}
	}
	return hosts
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// secureAddress is where other machines reach the HTTPS port.
func (w *whereabouts) secureAddress() string {
	if w.public != nil {
		return net.JoinHostPort(w.public.Hostname(), cmp.Or(w.public.Port(), "443"))
	}
	return hostPort(w.lan.Load().String(), w.httpsPort)
}

func (w *whereabouts) secureURL() string { return "https://" + w.secureAddress() }

func (w *whereabouts) rtspAddress() string { return hostPort(w.guestHost(), w.rtspPort) }

// guestHost is the name or address in links.
func (w *whereabouts) guestHost() string {
	if w.public != nil {
		return w.public.Hostname()
	}
	return w.lan.Load().String()
}

func (w *whereabouts) ownHost() string {
	if w.bound == nil {
		return loopback
	}
	return w.bound.String()
}

// ownAddress is where this machine reaches the HTTPS port.
func (w *whereabouts) ownAddress() string { return hostPort(w.ownHost(), w.httpsPort) }

// operatorURL is for this machine, where plain HTTP spares the operator a certificate warning.
func (w *whereabouts) operatorURL() string {
	if w.bound == nil || w.bound.IsLoopback() {
		return "http://" + hostPort(w.ownHost(), w.httpPort)
	}
	return "https://" + w.ownAddress()
}

// guestURL starts the links that are handed to viewers and cameras.
func (w *whereabouts) guestURL() string {
	if w.public == nil && w.lan.Load().IsLoopback() {
		return w.operatorURL()
	}
	return w.secureURL()
}

// publicIPs are further ICE candidates.
func (w *whereabouts) publicIPs() []net.IP {
	if w.public == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	ips, _ := net.DefaultResolver.LookupIP(ctx, "ip", w.public.Hostname()) // The local candidates remain.
	return ips
}

// network names the network that the machine is on, such as 192.168.1.0/24.
func (w *whereabouts) network() string {
	lan := *w.lan.Load()
	addresses, _ := net.InterfaceAddrs() // Without them, the appliance is a site of its own.
	for _, own := range addresses {
		if network, ok := own.(*net.IPNet); ok && network.Contains(lan) {
			return (&net.IPNet{IP: lan.Mask(network.Mask), Mask: network.Mask}).String()
		}
	}
	return lan.String()
}
