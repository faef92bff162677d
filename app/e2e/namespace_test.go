package e2e

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const namespaceVariable = "MOBILESTORM_TEST_IN_NAMESPACE"

// inOwnNetwork reports whether this top-level test runs in a network namespace of its own, with only loopback up.
// If not, it runs the test again in one, and the caller should return.
func inOwnNetwork(t *testing.T) bool {
	t.Helper()
	if os.Getenv(namespaceVariable) == t.Name() {
		ip(t, "link set lo up")
		return true
	}
	unshare := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--net"}, args...)...)
	}
	if output, err := unshare("true").CombinedOutput(); err != nil {
		t.Skipf("this machine cannot make a network namespace: %v: %s", err, output)
	}
	again := unshare(os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	again.Env = append(os.Environ(), namespaceVariable+"="+t.Name(), "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	output, err := again.CombinedOutput()
	require.NoError(t, err, "%s", output)
	if strings.Contains(string(output), "--- SKIP: "+t.Name()+" ") {
		t.Skipf("%s", output)
	}
	require.Contains(t, string(output), "--- PASS: "+t.Name()+" ")
	return false
}

// ip runs each line as arguments of ip(8), which it does only inside a test's own namespace.
func ip(t *testing.T, lines ...string) {
	t.Helper()
	require.NotEmpty(t, os.Getenv(namespaceVariable), "this would change the machine's own network")
	for _, line := range lines {
		output, err := exec.CommandContext(t.Context(), "ip", strings.Fields(line)...).CombinedOutput()
		require.NoError(t, err, "ip %s: %s", line, output)
	}
}

// plugIn adds a connected Ethernet interface with an address such as 192.168.1.20/24.
func plugIn(t *testing.T, name, address string) {
	t.Helper()
	far := name + "-far"
	ip(t, "link add name "+name+" type veth peer name "+far, "address add "+address+" dev "+name)
	for _, end := range []string{far, name} {
		// An IPv6 address would come a second later, and Chromium drops its requests when the network changes.
		ip(t, "link set "+end+" addrgenmode none", "link set "+end+" up")
	}
	waitFor(t, name+" to have a carrier", func() bool {
		device, err := net.InterfaceByName(name)
		return err == nil && device.Flags&net.FlagRunning != 0
	})
}
