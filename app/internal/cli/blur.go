package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// blurredCopy is written under a hidden name, and takes its own only when it is whole.
type blurredCopy struct {
	*render.File
	path     string
	partial  *os.File
	source   *ffmpeg.File
	mp4      *ffmpeg.MP4
	renderer *render.Renderer
}

func checkBlur(detector, input, output string) error {
	if detector == facedetect.BlazeFace {
		return errors.New("--blur needs the YuNet detector, for this build's BlazeFace misses small faces: " +
			"run make build where huggingface.co can be reached, or with MODELS set to a folder that holds YuNet")
	}
	in, err := os.Stat(input)
	if input == "-" || err == nil && !in.Mode().IsRegular() && !in.IsDir() {
		return errors.New("--blur cannot read from a pipe: give the path of a file")
	}
	switch out, err := os.Stat(output); {
	case err == nil && os.SameFile(in, out):
		return fmt.Errorf("--blur would overwrite its input: give another name than %s", output)
	case !strings.EqualFold(filepath.Ext(output), ".mp4"):
		return fmt.Errorf("--blur writes an MP4 file: give a name that ends in .mp4, not %q", output)
	case err == nil && !out.Mode().IsRegular():
		return fmt.Errorf("--blur cannot replace %s, which is not a file", output)
	}
	return nil
}

func startBlurredCopy(input, output string) (*blurredCopy, error) {
	detector, _ := assets.Detector()
	if err := checkBlur(detector, input, output); err != nil {
		return nil, err
	}
	// A reader of the results that goes away must be an error, and not an end with no tidying up.
	signal.Ignore(syscall.SIGPIPE)
	b := &blurredCopy{path: output}
	if err := b.open(input); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *blurredCopy) open(input string) (err error) {
	if b.source, err = ffmpeg.Open(input); err != nil {
		return err
	}
	name := filepath.Join(filepath.Dir(b.path), ".mobilestorm-"+rand.Text()+".partial")
	if b.partial, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", b.path, errors.Unwrap(err))
	}
	if b.mp4, err = ffmpeg.CreateMP4(name, input); err != nil {
		return err
	}
	b.renderer = nativeRenderer(render.Options{Style: render.Blur, Encoding: codec.Encoding{File: true}}, b.mp4.Write)
	b.File = render.NewFile(b.source, b.renderer)
	return nil
}

// keep completes the copy and puts it in place.
func (b *blurredCopy) keep() error {
	for _, step := range []func() error{b.Finish, b.mp4.Finish, b.partial.Sync} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(b.partial.Name(), b.path)
}

// close removes a copy that was not kept.
func (b *blurredCopy) close() {
	if b.renderer != nil {
		b.renderer.Close()
		b.mp4.Close()
	}
	if b.partial != nil {
		_, _ = b.partial.Close(), os.Remove(b.partial.Name()) // It is synced and renamed, or of no use.
	}
	if b.source != nil {
		b.source.Close()
	}
}
