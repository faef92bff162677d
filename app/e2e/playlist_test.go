package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestAPlaylistLeadsToNoOtherFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	other := filepath.Join(dir, "other.ts")
	require.Zero(t, start(t, nil, "ffmpeg", "-v", "error", "-i", hall.MP4(t), "-c", "copy", other).wait())
	a := startAppliance(t, "--executors", "0")

	for name, text := range map[string]string{
		"hls.m3u8":   "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + other + "\n#EXT-X-ENDLIST\n",
		"concat.mp4": "ffconcat version 1.0\nfile other.ts\n",
		"dash.mpd": `<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>` +
			`<AdaptationSet contentType="video"><Representation id="1"><BaseURL>` + other + `</BaseURL></Representation></AdaptationSet></Period></MPD>`,
	} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		require.Zero(t, start(t, nil, "ffprobe", "-v", "error", path).wait(), "FFmpeg by itself follows %s", name)

		camera := a.addCamera(api.CameraConfig{Name: strings.Split(name, ".")[0], URL: path})
		waitFor(t, name+" to be refused", func() bool { return strings.Contains(a.camera(camera.Name).Error, "playlist") })
		require.Zero(t, a.camera(camera.Name).FramesReceived)

		_, err := a.SubmitJob(t.Context(), api.DefaultCluster, api.NewJob{Camera: api.CameraConfig{Name: name}}, strings.NewReader(text), -1)
		require.ErrorContains(t, err, "playlist")
	}
}
