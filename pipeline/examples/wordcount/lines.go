package wordcount

import (
	"io"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Shipped code has no files, so the text is part of it. go:embed would do for a longer one.
var text = []string{
	"The doors open, and the hall fills.",
	"The band plays; the hall sings.",
	"The lights go down.",
	"The band plays on.",
}

// Reading is the configuration of the spout. Zero means no limit.
type Reading struct {
	Passes         int `json:"passes,omitempty"`
	LinesPerSecond int `json:"lines_per_second,omitempty"`
}

// lines emits the text a line at a time, and again any line that fails.
type lines struct {
	Reading
	out    pipeline.Emitter
	began  time.Time
	sent   int
	failed []int
}

func openLines(task pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
	spout := &lines{out: out}
	return spout, task.Config(&spout.Reading)
}

func (l *lines) Next() error {
	switch {
	case len(l.failed) > 0:
		l.emit(l.failed[0])
		l.failed = l.failed[1:]
	case l.Passes > 0 && l.sent == l.Passes*len(text):
		return io.EOF
	case l.isDue():
		l.emit(l.sent)
		l.sent++
	}
	return nil
}

func (l *lines) isDue() bool {
	if l.sent == 0 {
		l.began = l.out.Now()
	}
	return l.LinesPerSecond == 0 || float64(l.sent) <= l.out.Now().Sub(l.began).Seconds()*float64(l.LinesPerSecond)
}

func (l *lines) emit(number int) { l.out.Emit(number, text[number%len(text)]) }

func (l *lines) Ack(any) {}

func (l *lines) Fail(id any, _ error) { l.failed = append(l.failed, id.(int)) }
