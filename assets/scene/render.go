package scene

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"iter"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// MP4 renders the clip as H.264 into the test's temporary folder, and returns its path.
func (c Clip) MP4(t testing.TB) string {
	t.Helper()
	c = c.withDefaults()
	encoding := fmt.Sprintf("-c:v libx264 -preset superfast -crf 20 -threads 1 -g %d -sc_threshold 0 -movflags +faststart", c.GOP)
	if c.BFrames == 0 {
		return c.render(t, "scene.mp4", encoding+" -profile:v baseline")
	}
	return c.render(t, "scene.mp4", fmt.Sprintf("%s -bf %d -b_strategy 0", encoding, c.BFrames))
}

// Y4M renders the clip uncompressed, as Chromium's --use-file-for-fake-video-capture takes it.
func (c Clip) Y4M(t testing.TB) string {
	t.Helper()
	return c.withDefaults().render(t, "scene.y4m", "")
}

func (c Clip) render(t testing.TB, name, encoding string) string {
	t.Helper()
	cards := c.cards(t)
	path := filepath.Join(t.TempDir(), name)
	arguments := fmt.Sprintf("-v error -f rawvideo -pix_fmt rgb0 -s %dx%d -r %d -i - -pix_fmt yuv420p %s", c.Width, c.Height, c.FPS, encoding)
	ffmpeg := exec.CommandContext(t.Context(), "ffmpeg", append(strings.Fields(arguments), path)...)
	frames, pipe := io.Pipe()
	defer func() { _ = frames.Close() }()
	go func() {
		defer func() { _ = pipe.Close() }()
		for picture := range c.paint(cards) {
			if _, err := pipe.Write(picture.Pix); err != nil {
				return // FFmpeg has ended, and says why.
			}
		}
	}()
	ffmpeg.Stdin = frames
	if output, err := ffmpeg.CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg, which deploy/toolchain/env.sh puts on PATH: %v\n%s", err, output)
	}
	return path
}

func (c Clip) cards(t testing.TB) []*image.RGBA {
	t.Helper()
	cards := make([]*image.RGBA, c.Faces)
	for i := range cards {
		var err error
		if cards[i], err = portraits[i%len(portraits)].scaled(c.card(i, 0).Dx()); err != nil {
			t.Fatal(err)
		}
	}
	return cards
}

// paint draws each frame in turn on one picture.
func (c Clip) paint(cards []*image.RGBA) iter.Seq[*image.RGBA] {
	wall := image.NewRGBA(image.Rect(0, 0, c.Width, c.Height))
	for y := range c.Height {
		shade := uint8(90 * y / c.Height)
		row := image.Rect(0, y, c.Width, y+1)
		draw.Draw(wall, row, image.NewUniform(color.RGBA{30 + shade, 60, 90 + shade, 255}), image.Point{}, draw.Src)
	}
	return func(yield func(*image.RGBA) bool) {
		picture := image.NewRGBA(wall.Rect)
		for frame := range c.Frames() {
			copy(picture.Pix, wall.Pix)
			for i, card := range cards {
				draw.Draw(picture, c.card(i, frame), card, image.Point{}, draw.Src)
			}
			if !yield(picture) {
				return
			}
		}
	}
}
