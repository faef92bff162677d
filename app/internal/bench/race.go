package bench

import (
	"context"
	"image"
	"io"
	"os"
	"slices"

	"github.com/mobilestorm/mobilestorm/app/internal/cpucap"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// Stock is the baseline's face finder, made of OpenCV's own parts.
type Stock interface {
	Scan(*codec.Frame) ([]facedetect.Box, error)
	Follow(*codec.Frame) ([]facedetect.Box, error)
	Close()
}

// Race sets Mobile Storm against the stock pipeline, on boxes alone and with the same decoder.
type Race struct {
	// DecodingFPS is the decoder's with nothing after it, in frames per CPU second.
	DecodingFPS float64 `json:"decoding_fps"`
	Ours        Lap     `json:"mobile_storm"`
	Stock       Lap     `json:"stock"`
	// The stock pipeline scanned every ScanEvery frames, shrunk to a shorter side of ScanSide.
	ScanEvery int `json:"scan_every"`
	ScanSide  int `json:"scan_side"`
}

// Lap is one pipeline's pass over a clip.
type Lap struct {
	// FPS is in frames per CPU second, once the networks are loaded.
	FPS float64 `json:"fps"`
	// Recall and Precision are against a large scan of every frame.
	Recall    float64 `json:"recall"`
	Precision float64 `json:"precision"`
}

func (l Lap) accuracy() float64 { return min(l.Recall, l.Precision) }

const (
	// accurate is what the stock pipeline is tuned to reach, unless Mobile Storm itself does not.
	accurate      = 0.95
	referenceSide = 640
)

// Mobile Storm finds faces from 4% of the shorter side. At the smallest of these they are 10 pixels, YuNet's limit.
var scanSides = []int{256, 352, 480}

// race returns nil in a build that cannot run the stock pipeline.
func (r run) race(ctx context.Context, clip clip) (race *Race, err error) {
	if r.Native.NewStock == nil {
		return nil, nil
	}
	r.say(clip, "tuning the stock pipeline")
	t := track{ctx: ctx, Native: r.Native, units: clip.units, laps: 3}
	if r.Quick {
		t.units, t.laps = t.units[:min(len(t.units), thesisFPS)], 1
	}
	race = &Race{}
	if race.DecodingFPS, err = t.time(func() error { return t.decode(t.noteSize) }); err != nil {
		return nil, err
	}
	err = t.withStock(referenceSide, func(stock Stock) (err error) {
		t.reference, err = t.runStock(stock, 1)
		return err
	})
	if err != nil {
		return nil, err
	}
	if _, err := t.runOurs(); err != nil { // This loads its networks.
		return nil, err
	}
	if race.Ours, err = t.lap(t.runOurs); err != nil {
		return nil, err
	}
	return race, t.tune(race, clip.FPS)
}

// boxes has a list for each frame.
type boxes [][]facedetect.Box

// track is what both pipelines run on.
type track struct {
	ctx context.Context
	Native
	units     []codec.AccessUnit
	size      image.Point
	reference boxes
	laps      int
}

// tune keeps the fastest setting that is accurate enough, or else the most accurate.
func (t *track) tune(race *Race, fps float64) error {
	goal := min(accurate, race.Ours.accuracy())
	var intervals []int
	for _, seconds := range []float64{1, 0.67, 0.5, 0.33, 0.2, 0.13, 0} {
		intervals = append(intervals, max(int(seconds*fps+0.5), 1))
	}
	for _, side := range scanSides {
		// A larger scan can be faster only if it is made less often.
		intervals = slices.DeleteFunc(slices.Compact(intervals), func(every int) bool {
			return race.Stock.accuracy() >= goal && every <= race.ScanEvery
		})
		if len(intervals) == 0 {
			break
		}
		err := t.withStock(side, func(stock Stock) error {
			for _, every := range intervals {
				lap, err := t.lap(func() (boxes, error) { return t.runStock(stock, every) })
				if lap.beats(race.Stock, goal) {
					race.Stock, race.ScanSide, race.ScanEvery = lap, side, every
				}
				if err != nil || lap.accuracy() >= goal {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l Lap) beats(other Lap, goal float64) bool {
	if these, those := min(l.accuracy(), goal), min(other.accuracy(), goal); these != those {
		return these > those
	}
	return l.FPS > other.FPS
}

func (t *track) lap(find func() (boxes, error)) (lap Lap, err error) {
	var found boxes
	lap.FPS, err = t.time(func() (err error) {
		found, err = find()
		return err
	})
	lap.Recall, lap.Precision = score(found, t.reference, float32(min(t.size.X, t.size.Y)))
	return lap, err
}

// time returns the frames per CPU second of the best of a few passes.
func (t *track) time(pass func() error) (fps float64, err error) {
	for range t.laps {
		before, _ := cpucap.Used(os.Getpid()) // This process exists.
		if err := pass(); err != nil {
			return 0, err
		}
		after, _ := cpucap.Used(os.Getpid())
		fps = max(fps, float64(len(t.units))/max((after-before).Seconds(), 1e-3))
	}
	return fps, nil
}

func (t *track) noteSize(frame *codec.Frame) error {
	t.size = image.Pt(frame.Y.Width, frame.Y.Height)
	return nil
}

func (t *track) decode(use func(*codec.Frame) error) error {
	decoder, err := t.Engine.NewDecoder(*t.units[0].Format)
	if err != nil {
		return err
	}
	defer decoder.Close()
	receive := func(frame *codec.Frame) error {
		defer frame.Release()
		return use(frame)
	}
	for _, unit := range t.units {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		if err := decoder.Decode(unit, receive); err != nil {
			return err
		}
	}
	return decoder.Flush(receive)
}

func (t *track) withStock(side int, use func(Stock) error) error {
	shorter := min(t.size.X, t.size.Y)
	stock, err := t.NewStock(t.size.Mul(min(side, shorter)).Div(2 * shorter).Mul(2))
	if err != nil {
		return err
	}
	defer stock.Close()
	return use(stock)
}

func (t *track) runStock(stock Stock, every int) (found boxes, err error) {
	err = t.decode(func(frame *codec.Frame) error {
		find := stock.Follow
		if len(found)%every == 0 {
			find = stock.Scan
		}
		faces, err := find(frame)
		found = append(found, faces)
		return err
	})
	return found, err
}

func (t *track) runOurs() (found boxes, err error) {
	settings, source := facedetect.DefaultSettings(), unitList(t.units)
	settings.Attributes = false
	err = video.Analyze(t.ctx, &source, settings, t.Engine, 1, func(result video.Result) error {
		var faces []facedetect.Box
		for _, face := range result.Faces {
			faces = append(faces, face.Box)
		}
		found = append(found, faces)
		return nil
	})
	return found, err
}

type unitList []codec.AccessUnit

func (l *unitList) Read() (unit codec.AccessUnit, err error) {
	if len(*l) == 0 {
		return unit, io.EOF
	}
	unit, *l = (*l)[0], (*l)[1:]
	return unit, nil
}
