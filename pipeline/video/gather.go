package video

import (
	"iter"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// gatherer stands in for the Collector in a map step. It keeps each GOP's first complete attempt, in any order.
type gatherer struct {
	keep func(Mapped) error
	// stop ends the job, for results that cannot be kept are no node's fault.
	stop     func(error)
	attempts map[uint64]*Mapped
	kept     map[uint64]bool
}

func newGatherer(keep func(Mapped) error, stop func(error)) *gatherer {
	return &gatherer{keep, stop, map[uint64]*Mapped{}, map[uint64]bool{}}
}

func (g *gatherer) Execute(tuple pipeline.Tuple, _ *pipeline.Output) error {
	mapped := g.attempts[tuple.Group]
	switch {
	case tuple.Stream == notesStream:
	case tuple.Mark == pipeline.Data:
		findings, err := sensibleFindings(tuple)
		if err != nil {
			return err
		}
		if mapped == nil {
			mapped = &Mapped{GOP: findings.GOP, Worker: tuple.Worker}
			g.attempts[tuple.Group] = mapped
		}
		mapped.Results = append(mapped.Results, findings.Result)
	case tuple.Mark == pipeline.End && mapped != nil && !g.kept[mapped.GOP]:
		g.kept[mapped.GOP] = true
		if err := g.keep(*mapped); err != nil {
			g.stop(err)
		}
		fallthrough
	default:
		delete(g.attempts, tuple.Group)
	}
	return nil
}

// Close drops the attempts in hand, which the runtime has failed.
func (g *gatherer) Close() error {
	clear(g.attempts)
	return nil
}

// Reduce is the reduce step of a batch job. Given the GOPs' results in order, it delivers what [Analyze] would have.
func Reduce(gops iter.Seq[[]facedetect.Result], deliver func(Result)) {
	results := newCollector(false, deliver, func(GOPReport) {})
	for gop := range gops {
		number := results.current
		for _, result := range gop {
			results.accept(outcome{findingsTuple: findingsTuple{GOP: number, Result: result}, worker: pipeline.LocalWorker})
		}
		results.gop(number).settled = true
		results.release()
	}
}
