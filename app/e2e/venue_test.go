package e2e

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// startVenue serves on a LAN in the test's own namespace, with a browser that can reach it there.
func startVenue(t *testing.T, options ...chromedp.ExecAllocatorOption) (*appliance, *browser) {
	plugIn(t, "lan0", venueAddress+"/24")
	a := startAppliance(t, "--host", "", "--executors", "0", "--webrtc-port", "8189")
	return a, startBrowser(t, append(options, chromedp.Flag("host-resolver-rules", false))...)
}

// scanned waits until a QR code can be read.
func (t *tab) scanned(title string) (text string) {
	t.tb.Helper()
	waitFor(t.tb, title, func() bool {
		text = t.scan(title)
		return text != ""
	})
	return text
}

func TestAGuestFollowsThePoster(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	a, browser := startVenue(t, chromedp.Flag("ignore-certificate-errors", false))
	dashboard := a.openDashboard(browser)
	dashboard.visit("Cluster")
	dashboard.visit("Poster")
	perform(dashboard, chromedp.SendKeys(chromedp.CSS("[name=network]"), "Hall; guests"))
	perform(dashboard, chromedp.SendKeys(chromedp.CSS("[name=password]"), "open sesame"))
	dashboard.waitForText("password open sesame")
	require.Equal(t, `WIFI:S:Hall\; guests;T:WPA;P:open sesame;;`, dashboard.scanned("QR code of the Wi-Fi network"))
	for paper, inches := range map[string][2]float64{"A4": {8.27, 11.69}, "Letter": {8.5, 11}} {
		printed, err := chromedp.Call(dashboard.ctx, page.PrintToPDF, page.PrintToPDFParams{PaperWidth: inches[0], PaperHeight: inches[1]})
		require.NoError(t, err)
		require.Equal(t, 1, bytes.Count(printed.Data, []byte("/Type /Page\n")), "sheets of %s", paper)
	}

	link, invitation := dashboard.scanned("QR code of the join link"), invitationOf(t, a.cluster())
	sent, _, _ := strings.Cut(link, "#")
	require.True(t, strings.HasPrefix(sent, "http://"+venueAddress+":"), sent)
	require.NotContains(t, sent, invitation.Token)

	phone := browser.open(link)
	taps := evaluate[[]string](phone, `[...document.querySelectorAll("details[open] b")].map((tap) => tap.textContent)`)
	require.Len(t, taps, 2)
	phone.visit("Continue")
	for _, tap := range taps {
		phone.waitForPageWith(tap)
		phone.activate("//*[self::a or self::button][normalize-space()=" + strconv.Quote(tap) + "]")
	}
	phone.waitForPageWith("see the video")
	phone.join("Guest", 1)

	dashboard.visit("Back")
	dashboard.waitForCard("Guest", "Browser", "Battery")
	dashboard.waitForCard("Guest", "Floor\n"+strconv.Itoa(a.node("Guest").BatteryFloor)+"%")
}

func TestTheOperatorTestsWithAPhone(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	a, browser := startVenue(t)
	dashboard := a.openDashboard(browser)
	waitForSteps := func(done int) {
		t.Helper()
		dashboard.waitUntil(`document.querySelectorAll(".steps .good").length === ` + strconv.Itoa(done))
	}
	dashboard.visit("Cluster")
	dashboard.use("Test with your phone")
	link := dashboard.scanned("QR code of the test")
	waitForSteps(0)
	perform(dashboard, chromedp.Click(chromedp.CSS("dialog summary")))
	dashboard.waitForText("192.168.77.0/24")
	dashboard.waitForText("client isolation")

	phone := browser.open(link)
	waitForSteps(1)
	dashboard.waitUntil(`document.querySelector(".advice").textContent.includes("certificate warning")`)
	phone.visit("Continue")
	phone.waitForPageWith("This phone gets through")
	waitForSteps(4)
	dashboard.waitForText("came from this computer")
	dashboard.waitForText("by UDP")

	// A firewall drops UDP to the WebRTC port, and then TCP too.
	secure := evaluate[string](phone, "location.href")
	ip(t, "rule add pref 1 ipproto udp dport 8189 blackhole", "rule add pref 3 lookup local", "rule delete pref 0")
	browser.open(secure)
	dashboard.waitForText("It connected by TCP")
	ip(t, "rule add pref 2 ipproto tcp dport 8189 blackhole")
	browser.open(secure)
	waitForSteps(3)
	dashboard.waitUntil(`document.querySelector(".advice")?.textContent.includes("blocks port 8189")`)

	browser.open(secure + "X").waitForText("This test has ended")
}

// writeCertificate makes a certificate as a public authority would, and returns the flags that serve it
// and the variable that makes a process trust it.
func writeCertificate(t *testing.T, name string) (flags, env []string) {
	authority, err := trust.NewAuthority()
	require.NoError(t, err)
	certificate, err := authority.Issue([]string{name})
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	dir := t.TempDir()
	write := func(file string, data []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), data, 0o600))
		return filepath.Join(dir, file)
	}
	return []string{
		"--tls-cert", write("fullchain.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})),
		"--tls-key", write("privkey.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}, []string{"SSL_CERT_FILE=" + write("root.pem", authority.CertificatePEM())}
}

func TestTheOperatorsOwnCertificateRemovesTheWarning(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does SSL_CERT_FILE set the roots")
	}
	flags, trusting := writeCertificate(t, "localhost")
	port := strconv.Itoa(freePort(t))
	flags = append(flags, "--executors", "0", "--https-port", port)
	notices := func(a *appliance) string { return strings.Join(a.status().Notices, "\n") }

	a := startApplianceWith(t, trusting, flags...)
	require.True(t, a.poster().CertificateWarning)
	require.Contains(t, notices(a), "Set --public-url")

	a.restart("--public-url", "https://localhost:"+port)
	require.Equal(t, api.Poster{URL: a.cluster().JoinURL}, a.poster())
	require.NotContains(t, notices(a), "certificate")
	guest := start(t, append(trusting, "MOBILESTORM_TOKEN="+a.token), binary(t), "status", "--server", a.poster().URL)
	require.Zero(t, guest.wait(), "a client that knows only the public authority gets in")
	a.addNode("laptop")

	a.env = nil
	a.restart()
	require.True(t, a.poster().CertificateWarning)
	require.Contains(t, notices(a), "does not verify")
}
