package appliance

import (
	"cmp"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	defaultMaxDelay = 5.0
	longestMaxDelay = 10.0
)

func (r cameraRecord) settings() facedetect.Settings { return config.Detection(r.Config) }

func (r cameraRecord) private() bool { return config.IsOn(r.Config.Privacy) }

func (r cameraRecord) maxDelay() time.Duration {
	return seconds(cmp.Or(r.Config.MaxDelay, defaultMaxDelay))
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

// checkSettings checks what may change while the camera runs.
func (r cameraRecord) checkSettings() error {
	if err := r.settings().Validate(); err != nil {
		return err
	}
	switch delay := r.maxDelay(); {
	case delay <= r.settings().Lookahead || delay > seconds(longestMaxDelay):
		return fmt.Errorf("max_delay must be above the lookahead and at most %v seconds", longestMaxDelay)
	case r.Config.Priority < 0 || r.Config.Priority > config.MaxPriority:
		return fmt.Errorf("priority must be from 1 to %d", config.MaxPriority)
	}
	_, err := config.Areas(r.Config)
	return err
}

// needsRestart reports whether the two differ in what a running camera cannot change.
func (r cameraRecord) needsRestart(other cameraRecord) bool {
	a, b := r.Config, other.Config
	return a.URL != b.URL || a.Username != b.Username || a.Password != b.Password || a.Tasks != b.Tasks || a.Dispatch != b.Dispatch
}

func (r *cameraRecord) change(change api.CameraChange) error {
	if config.IsOn(change.Privacy) && !r.private() && !canHideFaces() {
		return errWeakDetector
	}
	c := &r.Config
	setIfGiven(&c.Mode, change.Mode)
	setIfGiven(&c.MinFace, change.MinFace)
	setIfGiven(&c.Priority, change.Priority)
	setIfGiven(&c.MaxDelay, change.MaxDelay)
	c.Lookahead, c.Attributes = cmp.Or(change.Lookahead, c.Lookahead), cmp.Or(change.Attributes, c.Attributes)
	c.Privacy, c.Sound, c.Record = cmp.Or(change.Privacy, c.Privacy), cmp.Or(change.Sound, c.Sound), cmp.Or(change.Record, c.Record)
	if change.Areas != nil {
		c.Areas = change.Areas
	}
	return r.checkSettings()
}

// redeclare takes the configuration file's camera. The operator's changes stand until the file changes the
// same setting, except that the file never uncovers what the operator has covered, and always covers what it names.
func (r *cameraRecord) redeclare(file api.CameraConfig) error {
	running, before, next := r.Config, *cmp.Or(r.AsDeclared, &r.Config), file
	keepUnlessEdited(&next.Mode, before.Mode, running.Mode)
	keepUnlessEdited(&next.MinFace, before.MinFace, running.MinFace)
	keepUnlessEdited(&next.Lookahead, before.Lookahead, running.Lookahead)
	keepUnlessEdited(&next.Attributes, before.Attributes, running.Attributes)
	keepUnlessEdited(&next.Priority, before.Priority, running.Priority)
	keepUnlessEdited(&next.MaxDelay, before.MaxDelay, running.MaxDelay)
	keepUnlessEdited(&next.Sound, before.Sound, running.Sound)
	keepUnlessEdited(&next.Record, before.Record, running.Record)

	if r.private() && !config.IsOn(file.Privacy) {
		next.Privacy = running.Privacy
		slog.Warn(`privacy mode stays on, though the configuration does not ask for it; `+
			`turn it off in the dashboard, or with "mobilestorm camera set NAME --privacy off"`, "camera", file.Name)
	}
	next.Areas = slices.Clone(file.Areas)
	for _, area := range running.Areas {
		isThis := func(other api.Area) bool { return slices.Equal(area, other) }
		if !slices.ContainsFunc(before.Areas, isThis) && !slices.ContainsFunc(file.Areas, isThis) {
			next.Areas = append(next.Areas, area)
		}
	}
	r.Config, r.AsDeclared = next, &file
	if err := r.checkSettings(); err != nil {
		return fmt.Errorf("the settings of %q in the configuration do not go with those changed in the dashboard: %w", file.Name, err)
	}
	return nil
}

func keepUnlessEdited[T any](file *T, before, running T) {
	if reflect.DeepEqual(*file, before) {
		*file = running
	}
}
