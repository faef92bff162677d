package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// These are the figures of docs/limits.md that are quick to reach.
func TestUpToALimitIsTakenAndOneMoreIsRefusedByName(t *testing.T) {
	t.Parallel()
	a, ctx := startAppliance(t, "--executors", "0"), t.Context()
	a.addCamera(api.CameraConfig{Name: "door"})
	listener := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer listener.Close()
	check := func(limit int, code api.Code, reach func(n int) error) {
		t.Helper()
		require.NoError(t, reach(limit))
		var refusal *api.Error
		require.ErrorAs(t, reach(limit+1), &refusal)
		require.Equal(t, code, refusal.Code)
		require.Contains(t, refusal.Message, fmt.Sprint(limit))
	}
	// oneByOne reaches a count by adding to those that there are.
	oneByOne := func(there int, add func(name string) error) func(int) error {
		return func(n int) (err error) {
			for ; there < n && err == nil; there++ {
				err = add(fmt.Sprint(there))
			}
			return err
		}
	}

	check(64, api.Invalid, func(n int) error {
		_, err := a.AddCamera(ctx, api.DefaultCluster, api.CameraConfig{Name: strings.Repeat("入", n)})
		return err
	})
	check(32, api.Invalid, func(n int) error {
		_, err := a.ChangeCamera(ctx, "door", api.CameraChange{Areas: slices.Repeat([]api.Area{{0, 0, 0.5, 0.5}}, n)})
		return err
	})
	check(16, api.Invalid, func(n int) error {
		zones := make([]audience.Zone, n)
		for i := range zones {
			zones[i] = audience.Zone{Name: fmt.Sprint(i), Area: []float32{0, 0, 1, 1}}
		}
		_, err := a.SetZones(ctx, "door", zones...)
		return err
	})
	check(31, api.Invalid, func(n int) error {
		start := time.Date(2030, time.May, 1, 0, 0, 0, 0, time.UTC)
		_, err := a.CreateEvent(ctx, audience.Plan{
			Name: "fair", Start: start.Format(time.RFC3339), End: start.AddDate(0, 0, n).Format(time.RFC3339), TimeZone: "UTC",
		})
		return err
	})
	check(10, api.Conflict, oneByOne(0, func(name string) error {
		_, err := a.AddWebhook(ctx, listener.URL+"/"+name)
		return err
	}))
	// With no executor, none of the jobs finishes.
	recording, err := os.ReadFile(scene.Clip{Faces: 1, Width: 320, Height: 240, FPS: 15, Seconds: 1}.MP4(t))
	require.NoError(t, err)
	check(32, api.Conflict, oneByOne(0, func(name string) error {
		_, err := a.SubmitJob(ctx, api.DefaultCluster, api.NewJob{Camera: api.CameraConfig{Name: name}}, bytes.NewReader(recording), -1)
		return err
	}))
	check(100, api.Conflict, oneByOne(1, func(name string) error {
		_, err := a.CreateCluster(ctx, api.NewCluster{Name: name})
		return err
	}))
}
