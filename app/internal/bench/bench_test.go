package bench

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

func TestNodesNeededKeepsHeadroom(t *testing.T) {
	for cameraFPS, nodes := range map[float64]int{7: 1, 9: 2, 30: 4, 60: 8} {
		outcome := Outcome{FPS: cameraFPS, Clusters: []ClusterRun{{Nodes: 1, FPS: 12}, {Nodes: 5, FPS: 50}}}
		require.Equal(t, nodes, outcome.NodesNeeded(), cameraFPS)
	}
	require.Zero(t, Outcome{FPS: 15, Clusters: []ClusterRun{{Nodes: 1}}}.NodesNeeded())
}

func TestScore(t *testing.T) {
	face, other, tiny := facedetect.Box{0, 0, 20, 20}, facedetect.Box{50, 50, 20, 20}, facedetect.Box{90, 0, 3, 3}
	recall, precision := score(boxes{{face, face, face}, {tiny}}, boxes{{face, tiny}, {other}}, 100)
	require.InDelta(t, 1.0/2, recall, 1e-9)
	require.InDelta(t, 1.0/3, precision, 1e-9)
}

func TestTuningPrefersSpeedOnlyOnceAccurate(t *testing.T) {
	sloppy, fast, slow := Lap{900, 0.9, 1}, Lap{500, 0.96, 0.96}, Lap{100, 1, 1}
	require.True(t, fast.beats(slow, accurate))
	require.True(t, slow.beats(sloppy, accurate))
	require.False(t, sloppy.beats(fast, accurate))
}

type spyFinder struct {
	video.Finder
	got *facedetect.Settings
}

func (f spyFinder) Begin(settings facedetect.Settings) video.Search {
	*f.got = settings
	return nil
}

func TestOnlyTheBenchmarksWorkersIgnoreOverload(t *testing.T) {
	for value, sparse := range map[work]bool{"": true, fullWork: false} {
		t.Setenv(workVariable, string(value))
		var got facedetect.Settings
		engine := &video.Engine{NewFinder: func() (video.Finder, error) { return spyFinder{got: &got}, nil }}
		Rig(engine)
		finder, err := engine.NewFinder()
		require.NoError(t, err)
		finder.Begin(facedetect.Settings{Sparse: true})
		require.Equal(t, sparse, got.Sparse)
	}
}

func TestTransferDecodesNothing(t *testing.T) {
	if len(assets.Demo()) == 0 {
		t.Skip("this needs the sample that make prepares")
	}
	t.Setenv(workVariable, string(noWork))
	engine := &video.Engine{}
	Rig(engine)
	decoder, err := engine.NewDecoder(codec.Format{})
	require.NoError(t, err)
	var results []facedetect.Result
	require.NoError(t, decoder.Decode(codec.AccessUnit{Data: []byte{1}, PTS: 7}, func(frame *codec.Frame) (err error) {
		results, err = blankSearch{}.Add(frame)
		return err
	}))
	require.Equal(t, []facedetect.Result{{PTS: 7, Width: 1, Height: 1}}, results)
}

func TestReport(t *testing.T) {
	report := Report{Share: 0.2, Clips: []Outcome{{Name: "a<b>&.mp4", FPS: 30, LocalFPS: 10, Clusters: []ClusterRun{
		{Nodes: 1, FPS: 10, Steps: []Step{{30, 10}}}, {Nodes: 5, FPS: 48, Steps: []Step{{30, 30}, {60, 48}}},
	}}}}
	require.Contains(t, report.String(), "48.0 (4.80x)")
	require.Contains(t, report.String(), "needs 4 nodes like these. It takes 63% of one")

	dir := t.TempDir()
	require.NoError(t, report.Save(dir))
	for _, name := range []string{"speed.svg", "transfer.svg", "rates-1.svg"} {
		svg, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.NoError(t, xml.Unmarshal(svg, &struct{}{}))
		require.NotContains(t, string(svg), "NaN")
	}
}
