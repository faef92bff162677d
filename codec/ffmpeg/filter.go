package ffmpeg

import (
	"errors"

	"github.com/asticode/go-astiav"
)

// filter is a chain of FFmpeg's filters, for pictures or for sound.
type filter struct {
	graph  *astiav.FilterGraph
	source *astiav.BuffersrcFilterContext
	sink   *astiav.BuffersinkFilterContext
	frame  *astiav.Frame
}

// newFilter takes the name of the source, "buffer" or "abuffer", and the options that describe its frames.
func newFilter(source string, input map[string]string, chain string) (*filter, error) {
	f := &filter{graph: astiav.AllocFilterGraph(), frame: astiav.AllocFrame()}
	if err := f.connect(source, input, chain); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *filter) connect(source string, input map[string]string, chain string) (err error) {
	f.graph.SetThreadCount(1)
	if f.source, err = f.graph.NewBuffersrcFilterContext(astiav.FindFilterByName(source), "in"); err != nil {
		return err
	}
	if f.sink, err = f.graph.NewBuffersinkFilterContext(astiav.FindFilterByName(source+"sink"), "out"); err != nil {
		return err
	}
	dictionary := options(input)
	defer dictionary.Free()
	if err := f.source.Initialize(dictionary); err != nil {
		return err
	}
	in, out := graphEnd("in", f.source.FilterContext()), graphEnd("out", f.sink.FilterContext())
	defer in.Free()
	defer out.Free()
	if err := f.graph.Parse(chain, out, in); err != nil {
		return err
	}
	return f.graph.Configure()
}

func graphEnd(name string, filter *astiav.FilterContext) *astiav.FilterInOut {
	end := astiav.AllocFilterInOut()
	end.SetName(name)
	end.SetFilterContext(filter)
	return end
}

// run puts a frame in, or nil after the last, and lends receive each frame that comes out.
func (f *filter) run(frame *astiav.Frame, receive func(*astiav.Frame) error) error {
	if err := f.source.AddFrame(frame, astiav.NewBuffersrcFlags(astiav.BuffersrcFlagKeepRef)); err != nil {
		return err
	}
	return each(func() error { return f.sink.GetFrame(f.frame, astiav.NewBuffersinkFlags()) }, func() error {
		defer f.frame.Unref()
		return receive(f.frame)
	})
}

func (f *filter) close() {
	if f != nil {
		f.graph.Free()
		f.frame.Free()
	}
}

// compress gives an encoder a frame, or nil after the last, and lends receive each packet that comes out.
func compress(encoder *astiav.CodecContext, frame *astiav.Frame, receive func(*astiav.Packet) error) error {
	if err := encoder.SendFrame(frame); err != nil {
		return err
	}
	packet := astiav.AllocPacket()
	defer packet.Free()
	return each(func() error { return encoder.ReceivePacket(packet) }, func() error { return receive(packet) })
}

// each calls use after each take, until FFmpeg has no more to give.
func each(take, use func() error) error {
	for {
		err := take()
		if errors.Is(err, astiav.ErrEagain) || errors.Is(err, astiav.ErrEof) {
			return nil
		}
		if err == nil {
			err = use()
		}
		if err != nil {
			return err
		}
	}
}
