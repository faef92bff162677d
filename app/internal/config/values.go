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
	// Live says that it can be changed while the camera runs.
	Live bool
	// Set reads text as it was typed. Its error holds nothing secret.
	Set func(camera *api.CameraConfig, text string) error
}

// Settings lists what a camera has besides its name, source and cluster.
func Settings() []Setting {
	return []Setting{
		{"username", "the `name` to sign in to the camera with", false, setUsername},
		{"password", "the camera's `password`, without percent-encoding", false, setPassword},
		{"mode", "the `mode`: video scans a few frames and tracks between them, static scans all (default video)", true, setMode},
		{"min_face", "the smallest face to find, as a `share` of the picture's shorter side, such as 4%", true, setMinFace},
		{"lookahead", "the `time` that a result may wait for later frames (default 500ms)", true, setLookahead},
		{"max_delay", "the `time` that viewers may fall behind the camera (default 5s)", true, setMaxDelay},
		{"tasks", "the largest `number` of executors to use (default all)", false, setTasks},
		{"dispatch", "the `way` to share GOPs out: deadline goes by each node's speed, shuffle gives equal shares (default deadline)", false, setDispatch},
		{"attributes", "`on|off`: read each face's pose, smile and eyes (default on)", true,
			setSwitch(func(c *api.CameraConfig) **bool { return &c.Attributes })},
		{"priority", "the camera's `weight` under overload, from 1 to 10 (default 1)", true, setPriority},
		{"privacy", "`on|off`: blur faces in all that is shown, and use only trusted nodes (default off)", true,
			setSwitch(func(c *api.CameraConfig) **bool { return &c.Privacy })},
		{areasKey, "`areas` to blur in privacy mode, each as x, y, width and height, such as '0,0,20%,100%; 0.5,0.5,0.1,0.1', or none", true, setAreas},
		{"sound", "`on|off`: pass the camera's sound on to viewers (default off)", true,
			setSwitch(func(c *api.CameraConfig) **bool { return &c.Sound })},
		{"record", "`on|off`: record the camera's video and results (default off)", true,
			setSwitch(func(c *api.CameraConfig) **bool { return &c.Record })},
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

func setDispatch(camera *api.CameraConfig, text string) error {
	if camera.Dispatch = squeeze(text); camera.Dispatch != api.ByDeadline && camera.Dispatch != api.ByShuffle {
		return fmt.Errorf("%q is neither %s nor %s", text, api.ByDeadline, api.ByShuffle)
	}
	return nil
}

func setMinFace(camera *api.CameraConfig, text string) error {
	share, err := parseShare(text)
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

func setSwitch(field func(*api.CameraConfig) **bool) func(*api.CameraConfig, string) error {
	return func(camera *api.CameraConfig, text string) error {
		switch squeeze(text) {
		case "on", "true", "yes":
			*field(camera) = new(true)
		case "off", "false", "no":
			*field(camera) = new(false)
		default:
			return fmt.Errorf("%q is neither on nor off", text)
		}
		return nil
	}
}

// MaxPriority is the most that one camera may outweigh another.
const MaxPriority = 10

func setPriority(camera *api.CameraConfig, text string) (err error) {
	if camera.Priority, err = strconv.Atoi(strings.TrimSpace(text)); err != nil || camera.Priority < 1 || camera.Priority > MaxPriority {
		return fmt.Errorf("%q is not a whole number from 1 to %d", text, MaxPriority)
	}
	return nil
}

func parseShare(text string) (float64, error) {
	// An exponent makes 7% the same number as 0.07, which dividing would not.
	return strconv.ParseFloat(strings.Replace(squeeze(text), "%", "e-2", 1), 64)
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
