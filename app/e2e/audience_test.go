package e2e

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestKnownVisitsAreCountedExactly(t *testing.T) {
	t.Parallel()
	// The left guest is there from 1 s to 7 s and from 13 s to 17 s. The middle one is there from 2.4 s
	// to 15.4 s, but hidden for two seconds of that. The right one comes at 6 s and stays to the end, at 18 s.
	clip := filtered(t, scene.Clip{Faces: 3, Seconds: 18},
		"drawbox=0:0:iw/3:ih:gray:fill:enable='not(between(t,1,6.99)+between(t,13,16.99))',"+
			"drawbox=iw/3:0:iw/3:ih:gray:fill:enable='not(between(t,2.4,7.99)+between(t,10,15.39))',"+
			"drawbox=2*iw/3:0:iw/3:ih:gray:fill:enable='lt(t,6)'")
	lines, stderr, status := run(t, "analyze", "--no-attributes", clip)
	require.Zero(t, status, stderr)

	start := time.Unix(1e9, 0)
	counter := audience.NewCounter("hall", false)
	counter.SetZones([]audience.Zone{
		{Name: "left", Area: []float32{0, 0, 0.33, 1}}, {Name: "middle", Area: []float32{0.33, 0, 0.33, 1}}, {Name: "right", Area: []float32{0.66, 0, 0.34, 1}},
	})
	for line := range strings.Lines(lines) {
		var r video.Result
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		pts := milliseconds(1000 * r.Time)
		counter.Add(facedetect.Result{PTS: pts, Width: r.Width, Height: r.Height, Faces: r.Faces}, start.Add(pts))
	}
	reporter := audience.NewReporter(audience.Event{Span: audience.Span{Start: start, End: start.Add(time.Minute)}})
	for _, series := range counter.Drain() {
		reporter.Add(series)
	}
	report := reporter.Report()
	require.Len(t, report.Lines, 4)
	for i, want := range []struct {
		peak, arrivals int
		dwell          float64
	}{{3, 4, (6 + 4 + 13 + 12) / 4.0}, {1, 2, 5}, {1, 1, 13}, {1, 1, 12}} {
		zone, got := report.Lines[i].Zone, report.Lines[i].Summary
		t.Logf("%q: dwell %v s for %v s", zone, *got.DwellSeconds, want.dwell)
		assert.Equal(t, want.peak, got.Peak, zone)
		assert.Equal(t, want.arrivals, got.Arrivals, zone)
		assert.InEpsilon(t, want.dwell, *got.DwellSeconds, 0.05, zone)
	}
}

func TestAWideShotIsNotUndercounted(t *testing.T) {
	const faces = 60
	a := startAppliance(t)
	if status, _ := a.Status(t.Context()); status.Detector != facedetect.YuNet {
		t.Skip("this needs YuNet")
	}
	row := scene.Clip{Faces: faces / 6, Width: 1920, Height: 72, Seconds: 2}
	require.InDelta(t, 20, row.Boxes(0)[0][3], 0.5)
	clip := filtered(t, row, "pad=iw:180:0:54:gray,split=6,vstack=6")
	a.waitForWorker("appliance")
	a.addCamera(api.CameraConfig{Name: "hall", URL: clip})
	_, err := a.SetZones(t.Context(), "hall", audience.Zone{Name: "all", Area: []float32{0, 0, 1, 1}})
	require.NoError(t, err)

	var camera api.Camera
	began := time.Now()
	waitFor(t, "the crowd to be counted", func() bool {
		camera = a.camera("hall")
		return camera.Zones[0].Faces != nil && *camera.Zones[0].Faces >= faces*0.9
	})
	t.Logf("after %v: min_face %v, at %v times the cost", time.Since(began), camera.MinFaceInUse, camera.ScanCost)
	assert.Less(t, camera.MinFaceInUse, 20.0/1080)
	assert.Greater(t, camera.ScanCost, 1.0)
	a.follow("hall").more(30)
	report, err := a.Audience(t.Context(), api.Range{})
	require.NoError(t, err)
	t.Logf("%+v", *report.Total.Summary)
	assert.InEpsilon(t, faces, report.Total.Summary.Peak, 0.1)
	assert.InEpsilon(t, faces, report.Total.Summary.Arrivals, 0.1)

	assert.InDelta(t, 0.04, a.change("hall", api.CameraChange{MinFace: new(0.04)}).MinFaceInUse, 0, "the operator has the last word")
}
