package appliance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/rtsp"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// LoopCommand is the child's command that plays a file as a camera. It takes the file's path.
const LoopCommand = "loop"

// Where a camera's video comes from.
const (
	pushSource = "push"
	pullSource = "pull"
	fileSource = "file"
)

// cameraRecord is a camera as the store keeps it, attached to its topology.
type cameraRecord struct {
	Config     api.CameraConfig `json:"config"`
	PublishKey string           `json:"publish_key"`
	ViewerKey  string           `json:"viewer_key"`
	Zones      []audience.Zone  `json:"zones,omitempty"`
	// Declared marks a camera of its first home's configuration file or command line, which it goes with.
	Declared bool `json:"declared,omitempty"`
	// AsDeclared is what that file said at the last start, before any change by the operator.
	AsDeclared *api.CameraConfig `json:"as_declared,omitempty"`
}

func recordOf(submission nimbus.Submission) (record cameraRecord) {
	_ = json.Unmarshal(submission.Attachment, &record) // The store authenticates what attach wrote.
	return record
}

func (r cameraRecord) attach(submission *nimbus.Submission) (err error) {
	if submission.Topology, err = video.Topology(r.Config.Name, r.Config.Tasks); err != nil {
		return err
	}
	if r.Config.Dispatch == api.ByShuffle {
		video.ShareEqually(&submission.Topology)
	}
	submission.Movable, submission.Private = r.source() == pullSource, r.private()
	submission.Attachment, err = json.Marshal(r)
	return err
}

// newCameraRecord checks a camera as it was typed, and gives it keys.
func newCameraRecord(typed api.CameraConfig) (r cameraRecord, err error) {
	r = cameraRecord{Config: typed, PublishKey: trust.NewToken(), ViewerKey: trust.NewToken()}
	r.Config.Name = canonical(typed.Name)
	if r.Config.URL, err = config.ResolveSource(typed.URL, "."); err != nil {
		return r, err
	}
	if err = checkName("camera", r.Config.Name); err != nil {
		return r, err
	}
	if err = r.checkSettings(); err != nil {
		return r, err
	}
	switch {
	case r.private() && !canHideFaces():
		return r, errWeakDetector
	case typed.Dispatch != "" && typed.Dispatch != api.ByDeadline && typed.Dispatch != api.ByShuffle:
		return r, fmt.Errorf("dispatch is %s or %s", api.ByDeadline, api.ByShuffle)
	case typed.Tasks < 0:
		return r, errors.New("tasks cannot be negative")
	case r.source() != pullSource && typed.Username+typed.Password != "":
		return r, errors.New("a username and password go with an rtsp:// url")
	}
	_, err = r.stream()
	return r, err
}

// checkFile refuses a file that cannot be there to play. One that is there but holds no video fails when it is opened.
func (r cameraRecord) checkFile() error {
	if r.source() != fileSource {
		return nil
	}
	info, err := os.Stat(r.Config.URL)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s on the appliance", r.Config.URL)
	case err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file", r.Config.URL)
	}
	return err
}

func (r cameraRecord) source() string {
	switch {
	case r.Config.URL == "":
		return pushSource
	case filepath.IsAbs(r.Config.URL):
		return fileSource
	default:
		return pullSource
	}
}

// stream is nil for a camera that pushes.
func (r cameraRecord) stream() (stream codec.Stream, err error) {
	switch r.source() {
	case fileSource:
		stream = child.Stream(LoopCommand, r.Config.URL)
	case pullSource:
		stream, err = rtsp.Pull(r.Config.URL, r.Config.Username, r.Config.Password)
	}
	return stream, err
}
