package assets

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDetectorIsTheModelThatItNames(t *testing.T) {
	name, data := Detector()
	require.NotEmpty(t, data, "run make setup")
	require.Equal(t, map[string]string{
		"YuNet":     "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
		"BlazeFace": "99bf9494d84f50acc6617d89873f71bf6635a841ea699c17cb3377f9507cfec3",
	}[name], fmt.Sprintf("%x", sha256.Sum256(data)))
}

func TestDemoIsWhatBrowsersPlay(t *testing.T) {
	probe := exec.Command("ffprobe", "-v", "error", "-of", "default=nw=1:nk=1",
		"-show_entries", "stream=profile,width,height,r_frame_rate:packet=flags", "-")
	probe.Stdin = bytes.NewReader(Demo())
	report, err := probe.Output()
	require.NoError(t, err)
	gop := "K__\n" + strings.Repeat("___\n", 29)
	require.Equal(t, strings.Repeat(gop, 8)+"Constrained Baseline\n1280\n720\n30/1\n", string(report))
}

func TestUIHasPagesAtItsRoot(t *testing.T) {
	pages, err := fs.Glob(UI(), "*.html")
	require.NoError(t, err)
	require.NotEmpty(t, pages, "run make setup")
}
