package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/app/internal/bench"
	"github.com/mobilestorm/mobilestorm/assets/scene"
)

func TestBenchMeasuresAUsersClip(t *testing.T) {
	clip, out, scratch := scene.Clip{Faces: 2, Width: 640, Height: 360, FPS: 30, Seconds: 1}, t.TempDir(), t.TempDir()
	p := start(t, []string{"TMPDIR=" + scratch}, binary(t), "bench", "--quick", "--out", out, clip.MP4(t))
	require.Zero(t, p.wait())
	require.Contains(t, p.stdout.String(), "this camera needs")

	saved, err := os.ReadFile(filepath.Join(out, "report.json"))
	require.NoError(t, err)
	var report bench.Report
	require.NoError(t, json.Unmarshal(saved, &report))
	outcome := report.Clips[0]
	require.InDelta(t, clip.FPS, outcome.FPS, 0.1)
	require.Positive(t, outcome.LocalFPS)
	require.Positive(t, outcome.Clusters[0].FPS)
	require.Positive(t, outcome.Clusters[0].TransferFPS)
	if race := outcome.Race; race != nil {
		require.Greater(t, min(race.Stock.Recall, race.Ours.Recall), 0.8)
	}
	require.FileExists(t, filepath.Join(out, "speed.svg"))
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	require.Empty(t, left)
}
