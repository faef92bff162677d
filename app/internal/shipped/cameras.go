package shipped

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/pipeline"
	sdk "github.com/mobilestorm/mobilestorm/pipeline/camera"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// tap keeps following a camera, which may be restarted, made private or removed.
type tap struct {
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (t *Topology) startTap(task pipeline.Task, follow func(ctx context.Context, name string, c *camera.Camera) error) (*tap, error) {
	var config sdk.Config
	if err := task.Config(&config); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &tap{stop: stop}
	p.running.Go(func() {
		for reported := ""; ctx.Err() == nil; wait.For(ctx, time.Second) {
			c, err := t.config.Camera(config.Camera)
			if err == nil {
				err = follow(ctx, config.Camera, c)
			}
			if ctx.Err() == nil && err.Error() != reported {
				reported = err.Error()
				t.report(&pipeline.TaskError{Component: task.Component, Message: reported})
			}
		}
	})
	return p, nil
}

func (p *tap) Close() error {
	p.stop()
	p.running.Wait()
	return nil
}

// resultsSpout emits a camera's results, and replays each until it is acknowledged.
type resultsSpout struct {
	*tap
	out    *pipeline.SpoutOutput
	intake chan pipeline.Message
	// failed are replayed after a moment, in which their task may have been started again.
	failed   []*pipeline.Message
	replayAt time.Time
}

var errResultsBehind = errors.New("the camera stopped, or its results were not taken quickly enough and some were missed")

func (t *Topology) newResultsSpout(task pipeline.Task, out *pipeline.SpoutOutput) (_ pipeline.Spout, err error) {
	const waiting = 256
	s := &resultsSpout{out: out, intake: make(chan pipeline.Message, waiting)}
	s.tap, err = t.startTap(task, func(ctx context.Context, name string, c *camera.Camera) error {
		for result := range c.TapResults(ctx) {
			select {
			case s.intake <- pipeline.Message{Key: name, Payload: result.Line()}:
				out.Wake()
			case <-ctx.Done():
			}
		}
		return errResultsBehind
	})
	return s, err
}

// Tick drops what comes during a pause: a live result is no use later.
func (s *resultsSpout) Tick() {
	for s.out.Paused() && len(s.intake) > 0 {
		<-s.intake
	}
}

func (s *resultsSpout) Next() error {
	const mostFailed = 4096
	if len(s.failed) > 0 && time.Now().After(s.replayAt) {
		s.out.Send(s.failed[0], *s.failed[0])
		s.failed = s.failed[1:]
	} else if len(s.intake) > 0 && len(s.failed) < mostFailed {
		message := <-s.intake
		s.out.Send(&message, message)
	}
	return nil
}

func (*resultsSpout) Ack(any) {}

func (s *resultsSpout) Fail(id any, _ error) {
	if len(s.failed) == 0 || time.Now().After(s.replayAt) {
		s.replayAt = time.Now().Add(time.Second)
	}
	s.failed = append(s.failed, id.(*pipeline.Message))
}

// videoSpout is a second GOPDistributor on a camera.
type videoSpout struct {
	video.LiveSpout
	*tap
}

func (t *Topology) newVideoSpout(task pipeline.Task, out *pipeline.SpoutOutput) (_ pipeline.Spout, err error) {
	const maxDelay = 5 * time.Second
	feed := video.NewFeed(video.Policy{MaxDelay: maxDelay}, unobserved{})
	s := videoSpout{LiveSpout: feed.Spout(out)}
	s.tap, err = t.startTap(task, func(ctx context.Context, name string, c *camera.Camera) error {
		defer feed.Break()
		feed.SetPolicy(video.Policy{MaxDelay: maxDelay, Allows: t.config.ClearVideoGate(name)})
		return c.TapClear(ctx, func(cue play.Cue) {
			if cue.Unit.Data != nil {
				feed.Push(cue.Unit, time.Now())
			}
		})
	})
	return s, err
}

// unobserved leaves a feed's troubles to the topology's counters.
type unobserved struct{}

func (unobserved) Result(video.Result)      {}
func (unobserved) Finished(video.GOPReport) {}
func (unobserved) Replayed(uint64, error)   {}
func (unobserved) Shed(error)               {}
func (unobserved) GaveUp(error)             {}
