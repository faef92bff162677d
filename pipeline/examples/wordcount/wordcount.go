// Package wordcount counts words in two ways with the same code: as a stream, and as a map and reduce job.
package wordcount

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Stream reads the text over and over, and each second reports the counts that have changed.
func Stream() *pipeline.Builder {
	b := pipeline.NewBuilder("wordcount")
	declare(b, Reading{LinesPerSecond: 10}).TickEvery(time.Second)
	return b
}

// Job reads the text a number of times, and reports each word's exact total at the end.
func Job(passes int) *pipeline.Builder {
	b := pipeline.NewBuilder("wordcount-job").Finite()
	declare(b, Reading{Passes: passes})
	return b
}

func declare(b *pipeline.Builder, reading Reading) (count pipeline.Declarer) {
	b.SetSpout("lines", openLines).Config(reading)
	b.SetBoltFunc("split", split).Shuffle("lines")
	count = b.SetBolt("count", newCounter).Fields("split")
	b.Output("counts").Shuffle("count")
	return count
}

// split is the map step. The word is the key, so that all of its occurrences go to one counter.
func split(line pipeline.Tuple, out *pipeline.Output) error {
	for word := range strings.FieldsFuncSeq(line.Text(), func(r rune) bool { return !unicode.IsLetter(r) }) {
		out.Send(pipeline.Message{Key: strings.ToLower(word)})
	}
	return nil
}

// counter is the reduce step.
type counter struct {
	counts  map[string]int
	changed map[string]bool
}

func newCounter(pipeline.Task) (pipeline.Bolt, error) {
	return counter{map[string]int{}, map[string]bool{}}, nil
}

func (c counter) Execute(word pipeline.Tuple, _ *pipeline.Output) error {
	c.counts[word.Key]++
	c.changed[word.Key] = true
	return nil
}

// Tick is called each second in the stream.
func (c counter) Tick(_ time.Time, out *pipeline.Output) error { return c.Finish(out) }

// Finish is called once in the job, after the last word.
func (c counter) Finish(out *pipeline.Output) error {
	for word := range c.changed {
		out.Send(pipeline.Message{Key: word, Payload: strconv.Itoa(c.counts[word])})
	}
	clear(c.changed)
	return nil
}
