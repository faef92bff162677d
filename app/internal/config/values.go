package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Setting is one of a camera's settings, which reads the same in the file and on the command line.
type Setting struct {
	Key  string
	Help string
	// Set reads text as it was typed. Its error holds nothing secret.
	Set func(camera *api.CameraConfig, text string) error
}

// Settings lists what a camera has besides its name, source and cluster.
func Settings() []Setting {
	return []Setting{
		{"username", "the `name` to sign in to the camera with", setUsername},
		{"password", "the camera's `password`, without percent-encoding", setPassword},
		{"mode", "the `mode`: video scans a few frames and tracks between them, static scans all (default video)", setMode},
		{"min_face", "the smallest face to find, as a `share` of the picture's shorter side, such as 4%", setMinFace},
		{"lookahead", "the `time` that a result may wait for later frames (default 500ms)", setLookahead},
		{"max_delay", "the `time` that viewers may fall behind the camera (default 5s)", setMaxDelay},
		{"tasks", "the largest `number` of executors to use (default all)", setTasks},
	}
}

func setUsername(camera *api.CameraConfig, text string) error {
	camera.Username = strings.TrimSpace(text)
	return nil
}

func setPassword(camera *api.CameraConfig, text string) error {
	camera.Password = text
	return nil
}

func setMode(camera *api.CameraConfig, text string) error {
	if camera.Mode = squeeze(text); camera.Mode != "video" && camera.Mode != "static" {
		return fmt.Errorf("%q is neither video nor static", text)
	}
	return nil
}

func setMinFace(camera *api.CameraConfig, text string) error {
	// An exponent makes 7% the same number as 0.07, which dividing would not.
	share, err := strconv.ParseFloat(strings.Replace(squeeze(text), "%", "e-2", 1), 64)
	if inRange := share > 0 && share <= 1; err != nil || !inRange {
		return fmt.Errorf("%q is not a share of the picture; write it like 4%% or 0.04", text)
	}
	camera.MinFace = share
	return nil
}

func setLookahead(camera *api.CameraConfig, text string) error {
	seconds, err := parseSeconds(text)
	camera.Lookahead = &seconds
	return err
}

func setMaxDelay(camera *api.CameraConfig, text string) (err error) {
	if camera.MaxDelay, err = parseSeconds(text); err == nil && camera.MaxDelay == 0 {
		return errors.New("it must be above 0, such as 5s")
	}
	return err
}

func setTasks(camera *api.CameraConfig, text string) error {
	if squeeze(text) == "all" {
		camera.Tasks = 0
		return nil
	}
	count, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || count < 0 {
		return fmt.Errorf("%q is neither a whole number nor all", text)
	}
	camera.Tasks = count
	return nil
}

func parseSeconds(text string) (float64, error) {
	seconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		var duration time.Duration
		duration, err = time.ParseDuration(squeeze(text))
		seconds = duration.Seconds()
	}
	if finite := seconds >= 0 && seconds < math.Inf(1); err != nil || !finite {
		return 0, fmt.Errorf("%q is not a length of time; write it like 0.5, 500ms or 5s", text)
	}
	return seconds, nil
}

// squeeze takes out letter case and spaces.
func squeeze(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(text), ""))
}

var (
	hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	// brokenAddress matches a login or a scheme in what would otherwise be taken for a path, and printed as one.
	brokenAddress = regexp.MustCompile(`(?i)^[^/]*:.*@|^rtsps?(:|//)|://|^\d+(\.\d+){3}([:/]|$)`)
)

// ResolveSource returns an address as it is, and makes a file's path absolute, starting from dir.
func ResolveSource(source, dir string) (string, error) {
	source = strings.TrimSpace(source)
	switch {
	case source == "" || hasScheme.MatchString(source):
		return source, nil
	case brokenAddress.MatchString(source):
		return "", errors.New("a camera's address starts with rtsp://")
	case strings.HasPrefix(source, "~/"):
		home, err := os.UserHomeDir()
		return filepath.Join(home, source[1:]), err
	case filepath.IsAbs(source):
		return source, nil
	default:
		return filepath.Abs(filepath.Join(dir, source))
	}
}
