package video

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Source gives the access units of a file, and then io.EOF.
type Source interface {
	Read() (codec.AccessUnit, error)
}

// Analyze runs the topology over a whole file in this process. No frame is shed. If the file cannot be
// read to its end, the frames before that still get their results.
func Analyze(
	ctx context.Context, source Source, settings facedetect.Settings, engine *Engine, executors int, deliver func(Result) error,
) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	topology, err := Topology("file", 0)
	if err != nil {
		return err
	}
	topology.Timeout = 0 // Nothing is lost inside one process, and deliver may take as long as it likes.

	spout := &fileSpout{source: source, inHand: 3*executors + 1}
	spout.distributor = distributor{settings: settings, onReplay: func(uint64, error) {}, onGiveUp: stop}
	results := newCollector(false, func(result Result) {
		if ctx.Err() != nil {
			return
		}
		if err := deliver(result); err != nil {
			stop(err)
		}
	}, func(GOPReport) {})

	registry := homeRegistry(spout, &spout.distributor, results)
	maps.Copy(registry.Bolts, engine.Bolts())
	err = pipeline.RunLocal(ctx, topology, registry, executors, nil)
	if errors.Is(spout.ended, io.EOF) {
		spout.ended = nil
	}
	return cmp.Or(err, context.Cause(ctx), spout.ended)
}

// fileSpout is the GOPDistributor for a file, which it reads no faster than the executors work.
type fileSpout struct {
	distributor
	source Source
	// inHand is the most GOPs in hand: enough that no executor waits, and few enough to bound memory.
	inHand int
	ended  error
}

func (s *fileSpout) Next() error {
	if s.ended == nil && len(s.gops) <= s.inHand {
		unit, err := s.source.Read()
		if s.ended = err; err != nil {
			s.cut()
		} else if g := s.add(unit, time.Time{}); g != nil {
			g.noteProgress()
		}
		s.out.Wake()
	}
	for _, g := range s.gops {
		if err := s.ensureAttempt(g, pipeline.GroupOptions{}); err != nil {
			s.giveUp(g, err)
		}
		s.send(g)
	}
	if s.ended != nil {
		return io.EOF
	}
	return nil
}
