package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestABundleRunsOnItsOwnLibrariesAndKeepsTheMachineAwake(t *testing.T) {
	bundle, tools := t.TempDir(), t.TempDir()
	require.Zero(t, start(t, nil, "bash", "-c", `cd ../.. && deploy/release/bundle.sh "$0"`, bundle).wait())
	t.Setenv("MOBILESTORM_BINARY", filepath.Join(bundle, "bin", "mobilestorm"))
	inhibitor, inhibiting := filepath.Join(tools, "systemd-inhibit"), filepath.Join(tools, "systemd-inhibit.running")
	require.NoError(t, os.WriteFile(inhibitor, []byte("#!/bin/sh\n: >$0.running; /bin/cat; /bin/rm $0.running\n"), 0o700))

	// With an empty cache the networks are compiled, which takes more libraries than running them.
	a := startApplianceWith(t, []string{"PATH=" + tools, "XDG_CACHE_HOME=" + t.TempDir()})
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(hall.FPS)
	results.requireWhole(hall)

	loaded, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", a.worker().Pid))
	require.NoError(t, err)
	glibc := regexp.MustCompile(`/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|resolv)\.so\.\d)$`)
	for _, library := range regexp.MustCompile(`(?m)/\S+\.so[.\d]*$`).FindAllString(string(loaded), -1) {
		if !glibc.MatchString(library) {
			require.Contains(t, library, bundle)
		}
	}

	isInhibiting := func() bool { _, err := os.Stat(inhibiting); return err == nil }
	waitFor(t, "sleep to be held off", isInhibiting)
	require.NoError(t, a.RemoveCamera(t.Context(), "hall"))
	waitFor(t, "sleep to be allowed", func() bool { return !isInhibiting() })
}
