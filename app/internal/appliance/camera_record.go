package appliance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/rtsp"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/trust"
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

const (
	defaultMaxDelay = 5.0
	longestMaxDelay = 10.0
)

// cameraRecord is a camera as the store keeps it, attached to its topology.
type cameraRecord struct {
	Config     api.CameraConfig `json:"config"`
	PublishKey string           `json:"publish_key"`
	ViewerKey  string           `json:"viewer_key"`
	// Declared marks a camera of its first home's configuration file or command line, which it goes with.
	Declared bool `json:"declared,omitempty"`
}

func recordOf(submission nimbus.Submission) (record cameraRecord) {
	_ = json.Unmarshal(submission.Attachment, &record) // The store authenticates what attach wrote.
	return record
}

func (r cameraRecord) attach(submission *nimbus.Submission) (err error) {
	if submission.Topology, err = video.Topology(r.Config.Name, r.Config.Tasks); err != nil {
		return err
	}
	submission.Movable = r.source() == pullSource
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
	if err = r.settings().Validate(); err != nil {
		return r, err
	}
	switch delay := r.maxDelay(); {
	case typed.Tasks < 0:
		return r, errors.New("tasks cannot be negative")
	case delay <= r.settings().Lookahead || delay > seconds(longestMaxDelay):
		return r, fmt.Errorf("max_delay must be above the lookahead and at most %v seconds", longestMaxDelay)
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

func (r cameraRecord) settings() facedetect.Settings { return config.Detection(r.Config) }

func (r cameraRecord) maxDelay() time.Duration {
	return seconds(cmp.Or(r.Config.MaxDelay, defaultMaxDelay))
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
