package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	officeAddress = "10.1.2.3"
	venueAddress  = "192.168.77.20"
	vpnAddress    = "10.8.0.6"
	bridgeAddress = "172.17.0.1"
)

// addVPNAndBridge gives the machine two addresses that guests cannot reach. The VPN takes all traffic, as they do.
func addVPNAndBridge(t *testing.T) {
	plugIn(t, "docker0", bridgeAddress+"/16")
	plugIn(t, "tap0", vpnAddress+"/24")
	ip(t, "route add default via 10.8.0.1 metric 50")
}

func parseURL(tb testing.TB, link string) *url.URL {
	tb.Helper()
	parsed, err := url.Parse(link)
	require.NoError(tb, err)
	return parsed
}

func (a *appliance) poster() api.Poster {
	a.tb.Helper()
	poster, err := a.Poster(a.tb.Context(), api.DefaultCluster)
	require.NoError(a.tb, err)
	return poster
}

// requireLinksTo waits for the join link to name the host, and then requires that every other link does.
func (a *appliance) requireLinksTo(host string) {
	a.tb.Helper()
	waitFor(a.tb, "links to "+host, func() bool { return parseURL(a.tb, a.cluster().JoinURL).Hostname() == host })
	camera := a.camera("door")
	for _, link := range []string{a.poster().URL, camera.ViewerURL, camera.CameraPageURL, camera.WHIPURL, camera.RTSPPublishURL} {
		require.Equal(a.tb, host, parseURL(a.tb, link).Hostname(), link)
	}
	waitFor(a.tb, "the store to follow", func() bool { return parseURL(a.tb, a.status().Appliances[0].URL).Hostname() == host })
}

// certificateAt returns the certificate served at an address, which must be the authority's and valid for the name.
func (a *appliance) certificateAt(address, name string) *x509.Certificate {
	a.tb.Helper()
	authority, err := os.ReadFile(filepath.Join(a.data, "ca.pem"))
	require.NoError(a.tb, err)
	roots := x509.NewCertPool()
	require.True(a.tb, roots.AppendCertsFromPEM(authority))
	conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: roots, ServerName: name})
	require.NoError(a.tb, err)
	defer func() { _ = conn.Close() }()
	return conn.ConnectionState().PeerCertificates[0]
}

// offeredAddresses returns the ICE candidates that a viewer of "door" is given.
func (a *appliance) offeredAddresses(page *tab) string {
	a.tb.Helper()
	return evaluate[string](page, `(async () => {
		const peer = new RTCPeerConnection();
		peer.addTransceiver("video", { direction: "recvonly" });
		const { sdp } = await peer.createOffer();
		peer.close();
		const reply = await fetch("`+parseURL(a.tb, a.camera("door").WHEPURL).RequestURI()+`",
			{ method: "POST", headers: { "Content-Type": "application/sdp" }, body: sdp });
		return (await reply.text()).match(/a=candidate.*/g).join("\n");
	})()`)
}

func TestTheLaptopMovesFromTheOfficeToTheVenue(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	addVPNAndBridge(t)
	plugIn(t, "lan0", officeAddress+"/24")
	ip(t, "route add default via 10.1.2.1 metric 600")
	a := startAppliance(t, "--host", "")
	a.addCamera(api.CameraConfig{Name: "door"})
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	certificate := func() *x509.Certificate {
		link := parseURL(t, a.cluster().JoinURL)
		return a.certificateAt(link.Host, link.Hostname())
	}

	a.requireLinksTo(officeAddress)
	require.Contains(t, a.stdout.String(), "https://"+officeAddress+":")
	accepted := certificate()
	dashboard := a.openDashboard(startBrowser(t))
	dashboard.visit("Cluster")
	dashboard.waitForJoinCode(a.cluster().JoinURL)

	// A new certificate would send every guest through the warning again.
	ip(t, "link set lan0 down")
	a.requireLinksTo(vpnAddress)
	ip(t, "link set lan0 up")
	a.requireLinksTo(officeAddress)
	require.True(t, accepted.Equal(certificate()), "the certificate outlasts a drop of the Wi-Fi")

	ip(t, "address flush dev lan0", "address add "+venueAddress+"/24 dev lan0")
	a.requireLinksTo(venueAddress)
	require.False(t, accepted.Equal(certificate()))
	dashboard.waitForJoinCode(a.cluster().JoinURL)
	candidates := a.offeredAddresses(dashboard)
	require.Contains(t, candidates, " "+venueAddress+" ")
	require.NotContains(t, candidates, " "+officeAddress+" ")

	startNode(t, a.poster().URL, "guest")
	a.waitForWorker("guest")
	_, err := a.ChangeNode(t.Context(), api.DefaultCluster, a.node("appliance").ID, api.NodeChange{Paused: new(true)})
	require.NoError(t, err)
	results.waitForNode("guest")
	for i, line := range results.all() {
		require.Equal(t, results.all()[0].Frame+i, line.Frame, "the camera ran on through the move")
	}
}

func TestAPublicURLIsInLinksCertificateAndICE(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	const public = "203.0.113.7"
	plugIn(t, "lan0", venueAddress+"/24")
	a := startAppliance(t, "--host", "", "--executors", "0", "--https-port", "8443", "--public-url", "https://"+public+":9443")
	a.addCamera(api.CameraConfig{Name: "door"})

	a.requireLinksTo(public)
	require.True(t, strings.HasPrefix(a.poster().URL, "https://"+public+":9443/join#"))
	a.certificateAt(venueAddress+":8443", public)
	require.Contains(t, a.offeredAddresses(a.openDashboard(startBrowser(t))), " "+public+" ")
}
