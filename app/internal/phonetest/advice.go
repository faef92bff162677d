package phonetest

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/mobilestorm/mobilestorm/web/address"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Setting is what the appliance knows of its place in the network.
type Setting struct {
	// Address is the one in links, unless there is a PublicHost. Network is its subnet.
	Address netip.Addr
	Reach   address.Reach
	Network string
	// Own is every address of the machine.
	Own []netip.Addr
	// Bound is true if --host chose the address.
	Bound       bool
	InContainer bool
	PublicHost  string
	// HTTPPort is zero if phones go straight to HTTPS.
	HTTPPort, HTTPSPort, WebRTCPort int
}

// Advise lists what is likely to keep a phone at its present stage, the likeliest first.
func (s Setting) Advise(test api.PhoneTest) []string {
	switch test.Stage {
	case api.PhoneAwaited:
		return s.whyNoArrival()
	case api.PhoneArrived:
		return []string{
			"The phone is at the certificate warning. Tap Continue, and then follow the taps that the page showed.",
			fmt.Sprintf("If the next page never loads, a firewall on this computer blocks TCP port %d.", s.HTTPSPort),
			"A managed phone, or a scanner app’s built-in browser, may offer no way past the warning. Use Safari or Chrome, or a certificate of your own.",
		}
	case api.PhoneSecure:
		return []string{
			fmt.Sprintf("A firewall or router blocks port %d. Open it for UDP and TCP, under the same number.", s.WebRTCPort),
			"The phone blocks WebRTC, as Lockdown Mode and some VPN apps do.",
		}
	default:
		return s.caveats(test)
	}
}

func (s Setting) whyNoArrival() (causes []string) {
	firewall := fmt.Sprintf("A firewall on this computer blocks TCP port %d.", cmp.Or(s.HTTPPort, s.HTTPSPort))
	switch {
	case s.PublicHost != "":
		return []string{
			fmt.Sprintf("%s does not lead the phone to this computer. Check its DNS record and any port forwarding.", s.PublicHost),
			"The venue has no DNS, or its router refuses names that point to private addresses (DNS rebinding protection).",
			firewall,
		}
	case s.Bound && s.Reach == address.Loopback:
		return []string{"The appliance listens on this computer only. Start it without --host."}
	case s.Reach == address.Loopback:
		return []string{"This computer is on no network. Join the venue’s Wi-Fi; the code then changes by itself."}
	case s.Reach != address.LAN:
		causes = append(causes, fmt.Sprintf("This computer’s address, %s, is %s. Put it on the phones’ network, or set --public-url.", s.Address, s.Reach))
	case s.InContainer:
		causes = append(causes, fmt.Sprintf(
			"The appliance runs in a container. If %s is the container’s own address, use the host’s network or set --public-url.", s.Address))
	}
	return append(causes,
		fmt.Sprintf("The phone is on mobile data, a VPN or another Wi-Fi. It must be able to reach %s, where this computer is.", s.Network),
		"The Wi-Fi keeps its clients apart, as guest networks often do. Ask for client isolation to be turned off, plug this computer in by cable, or bring your own router.",
		firewall,
	)
}

func (s Setting) caveats(test api.PhoneTest) (caveats []string) {
	if from, _ := netip.ParseAddr(test.Address); from.IsLoopback() || slices.Contains(s.Own, from) {
		caveats = append(caveats, "That visit came from this computer, which proves little about the network. Scan the code with a phone.")
	}
	if test.Protocol == "tcp" {
		caveats = append(caveats, fmt.Sprintf("It connected by TCP. That works, but video is smoother on poor Wi-Fi if UDP port %d is open.", s.WebRTCPort))
	}
	return caveats
}
