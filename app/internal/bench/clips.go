package bench

import (
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
)

// The thesis's streams.
const thesisFPS, thesisBitRate = 15, 1_000_000

// Resolutions are the thesis's.
var Resolutions = []image.Point{{800, 600}, {1280, 720}, {1920, 1080}}

// fivePhones is the rate at which the thesis's five Nexus 5 phones saturated.
var fivePhones = map[image.Point]float64{Resolutions[0]: 82, Resolutions[1]: 39, Resolutions[2]: 19}

// clip is a few seconds of video, which are played over and over.
type clip struct {
	Outcome
	units []codec.AccessUnit
	// path has the units once, and longPath many times over, for longFrames in all.
	path, longPath string
	longFrames     int
}

func (r run) prepareClips() (clips []clip, err error) {
	demo := filepath.Join(r.dir, "demo.mp4")
	if len(assets.Demo()) == 0 {
		return nil, errors.New("this build has no demo video: build it with make")
	}
	if err := os.WriteFile(demo, assets.Demo(), 0o600); err != nil {
		return nil, err
	}
	if r.Clip != "" {
		const length = 10 * time.Second
		c := clip{Outcome: Outcome{Name: filepath.Base(r.Clip)}}
		if c.units, c.Transcoded, err = r.Native.Excerpt(r.Clip, length); err != nil {
			return nil, err
		}
		if len(c.units) < 2 || c.units[len(c.units)-1].PTS-c.units[0].PTS < time.Second/2 {
			return nil, fmt.Errorf("%s has too little video to measure: give a few seconds of the camera's", r.Clip)
		}
		err = r.write(&c, demo)
		return []clip{c}, err
	}
	for _, size := range r.Resolutions {
		c := clip{Outcome: Outcome{Name: fmt.Sprintf("%dx%d", size.X, size.Y), ThesisFPS: fivePhones[size]}}
		r.say(c, "encoding the demo")
		if c.units, err = r.Native.Recode(demo, size, thesisFPS, thesisBitRate); err != nil {
			return nil, err
		}
		if err := r.write(&c, demo); err != nil {
			return nil, err
		}
		clips = append(clips, c)
	}
	return clips, nil
}

// write measures the clip's rates and makes its files, which are as silent as the demo.
func (r run) write(c *clip, demo string) error {
	frames, bytes := len(c.units), 0
	for _, unit := range c.units {
		bytes += len(unit.Data)
	}
	lap := (c.units[frames-1].PTS - c.units[0].PTS) * time.Duration(frames) / time.Duration(frames-1)
	c.FPS, c.Mbits = math.Round(1000*float64(frames)/lap.Seconds())/1000, float64(8*bytes)/lap.Seconds()/1e6

	const mostBytes = 100 << 20
	wanted := 6000
	if r.Quick {
		wanted = 1000
	}
	var long []codec.AccessUnit
	for i := range max(min(wanted/frames, mostBytes/bytes), 1) {
		for _, unit := range c.units {
			unit.PTS += time.Duration(i)*lap - c.units[0].PTS
			unit.DTS = unit.PTS
			long = append(long, unit)
		}
	}
	dir, err := os.MkdirTemp(r.dir, "clip")
	if err != nil {
		return err
	}
	c.longFrames = len(long)
	c.path, c.longPath = filepath.Join(dir, "once.mp4"), filepath.Join(dir, "long.mp4")
	return errors.Join(r.Native.WriteMP4(c.path, demo, long[:frames]), r.Native.WriteMP4(c.longPath, demo, long))
}
