package batch

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestAJobOfFormat1OpensWholeBesideFoldersThatCannot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	for file, content := range map[string]string{"job-newer/" + recordFile: `{"format":2}`, "job-half-uploaded/" + videoFile: "..."} {
		require.NoError(t, os.Mkdir(filepath.Dir(filepath.Join(dir, file)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
	}
	jobs, err := Open(Host{Dir: dir})
	require.NoError(t, err)
	defer jobs.Close()
	require.FileExists(t, filepath.Join(dir, "job-newer", recordFile))
	require.NoDirExists(t, filepath.Join(dir, "job-half-uploaded"))

	require.Len(t, jobs.All(), 1)
	record, _ := jobs.All()[0].State()
	finished := time.Date(2027, 1, 3, 14, 34, 51, 0, time.UTC)
	require.Equal(t, Record{
		Format: 1, Codec: "h264", TrustedOnly: true,
		Settings: facedetect.Settings{Mode: facedetect.Video, Lookahead: 500 * time.Millisecond, Attributes: true},
		Job: api.Job{
			ID: "job-v3kq7mzt2xwa", Name: "talk.mkv", Cluster: "default", State: api.JobDone, Frames: 1, FramesDone: 1,
			Submitted: finished.Add(-500 * time.Millisecond), Finished: finished,
			Shares: []api.JobShare{{Node: "laptop", Frames: 1}}, Summary: &api.JobSummary{Frames: 1},
		},
	}, record)
	results, err := jobs.All()[0].Results()
	require.NoError(t, err)
	defer results.Close() //nolint:errcheck // It is only read.
	lines, err := io.ReadAll(results)
	require.NoError(t, err)
	require.JSONEq(t, `{"frame":0,"time":0,"width":640,"height":360,"faces":[]}`, string(lines))
}
