package config

import (
	"cmp"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Detection returns a camera's detection settings, with the defaults for those that it leaves out.
func Detection(camera api.CameraConfig) facedetect.Settings {
	settings := facedetect.DefaultSettings()
	settings.Mode, settings.MinFace = cmp.Or(facedetect.Mode(squeeze(camera.Mode)), settings.Mode), camera.MinFace
	if camera.Lookahead != nil {
		settings.Lookahead = time.Duration(*camera.Lookahead * float64(time.Second))
	}
	if camera.Attributes != nil {
		settings.Attributes = *camera.Attributes
	}
	settings.Careful = IsOn(camera.Privacy)
	return settings
}

// IsOn reads a switch that is off when left out.
func IsOn(setting *bool) bool { return setting != nil && *setting }
