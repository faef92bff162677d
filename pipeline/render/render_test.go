package render

import (
	"errors"
	"image"
	"io"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

const (
	width, height = 320, 180
	interval      = 40 * time.Millisecond
)

var (
	face      = facedetect.Box{100, 60, 40, 50}
	elsewhere = facedetect.Box{250, 10, 60, 60}
	picture   = facedetect.Box{0, 0, width, height}
)

// noise is a frame with detail everywhere.
func noise(width, height int) *codec.Frame {
	random := rand.NewChaCha8([32]byte{})
	plane := func(width, height int) codec.Plane {
		p := codec.Plane{Pix: make([]byte, width*height), Width: width, Height: height, Stride: width}
		_, _ = random.Read(p.Pix)
		return p
	}
	return &codec.Frame{Y: plane(width, height), U: plane((width+1)/2, (height+1)/2), V: plane((width+1)/2, (height+1)/2)}
}

// detail is the largest step between neighbouring samples of any plane within a box.
func detail(frame *codec.Frame, box facedetect.Box) (largest int) {
	for i, plane := range []codec.Plane{frame.Y, frame.U, frame.V} {
		if i == 1 {
			box = scaled(box, 0.5, 0.5)
		}
		area := shape{box: box}.bounds().Intersect(image.Rect(0, 0, plane.Width, plane.Height))
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x, row := area.Min.X+1, plane.Row(y); x < area.Max.X; x++ {
				largest = max(largest, int(row[x])-int(row[x-1]))
			}
		}
	}
	return largest
}

func hidden(frame *codec.Frame, box facedetect.Box) bool { return detail(frame, box) < 16 }

func marksOf(boxes ...facedetect.Box) Marks {
	var history History
	history.Add(resultAt(0, boxes...))
	return history.Marks(0)
}

func resultAt(frame int, boxes ...facedetect.Box) video.Result {
	result := video.Result{PTS: time.Duration(frame) * interval, Width: width, Height: height}
	for i, box := range boxes {
		result.Faces = append(result.Faces, facedetect.Face{Track: i + 1, Box: box})
	}
	return result
}

// lateDecoder gives noise for each unit, one unit late.
type lateDecoder struct{ held *codec.Frame }

func (d *lateDecoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	err := d.Flush(receive)
	if !unit.Discard {
		d.held = noise(width, height)
		d.held.PTS = unit.PTS
	}
	return err
}

func (d *lateDecoder) Flush(receive func(*codec.Frame) error) error {
	frame := d.held
	if d.held = nil; frame == nil {
		return nil
	}
	return receive(frame)
}

func (*lateDecoder) Close() {}

// screen is an encoder that keeps what it is shown.
type screen struct{ frames []*codec.Frame }

func (s *screen) Encode(frame *codec.Frame, _ func(codec.AccessUnit) error) error {
	s.frames = append(s.frames, new(codec.Frame))
	frame.CopyUpright(s.frames[len(s.frames)-1])
	return nil
}

func (*screen) Flush(func(codec.AccessUnit) error) error { return nil }
func (*screen) Close()                                   {}

func newRig(options Options) (*Renderer, *screen) {
	out := &screen{}
	return New(options, func(codec.Format) (codec.Decoder, error) { return &lateDecoder{}, nil }, out, nil), out
}

func unitAt(frame int) codec.AccessUnit {
	unit := codec.AccessUnit{PTS: time.Duration(frame) * interval, Key: frame%10 == 0}
	if unit.Key {
		unit.Format = &codec.Format{}
	}
	return unit
}

func rendered(t *testing.T, options Options, marks Marks) *codec.Frame {
	t.Helper()
	renderer, out := newRig(options)
	require.NoError(t, errors.Join(renderer.Add(Input{unitAt(0), marks}), renderer.Flush()))
	require.Len(t, out.frames, 1)
	return out.frames[0]
}

func TestBlurHidesAFaceWithItsSurroundsAndLeavesTheRest(t *testing.T) {
	frame := rendered(t, Options{}, marksOf(face))
	require.True(t, hidden(frame, padded(face, 0.05)))
	require.True(t, hidden(frame, facedetect.Box{115, 48, 10, 74}), "hair and chin show")
	for y, original := 0, noise(width, height); y < height; y++ {
		require.Equal(t, original.Y.Row(y)[:70], frame.Y.Row(y)[:70])
		require.Equal(t, original.Y.Row(y)[170:], frame.Y.Row(y)[170:])
	}
}

func TestBlurFailsClosed(t *testing.T) {
	nan := float32(math.NaN())
	crowd := make([]facedetect.Box, 100)
	for i := range crowd {
		crowd[i] = facedetect.Box{0, 0, 100, 100}
	}
	for name, c := range map[string]struct {
		options Options
		marks   Marks
	}{
		"no result":                   {},
		"a result of another size":    {marks: Marks{Width: height, Height: width}},
		"faces with no masks":         {marks: Marks{Width: width, Height: height, Faces: resultAt(0, face).Faces}},
		"a box that is no number":     {marks: marksOf(facedetect.Box{nan, 0, 10, 10})},
		"a box that is inside out":    {marks: marksOf(facedetect.Box{50, 50, -10, 10})},
		"a box that is far away":      {marks: marksOf(facedetect.Box{1e30, 50, 10, 10})},
		"more boxes than can be real": {marks: marksOf(crowd...)},
		"an unknown style":            {options: Options{Style: 7}},
		"an area that is no area":     {Options{Style: Plain, Areas: []Area{{0, 0, nan, 1}}}, marksOf()},
	} {
		require.True(t, hidden(rendered(t, c.options, c.marks), picture), name)
	}
	require.Equal(t, noise(width, height).Y, rendered(t, Options{}, marksOf()).Y, "an empty room is no failure")
}

func TestAreasAreBlurredInEveryStyle(t *testing.T) {
	for _, style := range []Style{Blur, Boxes, Plain} {
		frame := rendered(t, Options{Style: style, Areas: []Area{{0.75, 0, 0.25, 0.5}}}, marksOf(face))
		require.True(t, hidden(frame, facedetect.Box{240, 0, 80, 90}))
		require.False(t, hidden(frame, facedetect.Box{240, 90, 80, 2}))
		require.Equal(t, style == Blur, hidden(frame, face))
	}
}

func TestBoxesAreDrawnRoundFaces(t *testing.T) {
	frame := rendered(t, Options{Style: Boxes}, marksOf(face, facedetect.Box{-20, -20, 60, 60}, facedetect.Box{300, 170, 60, 60}))
	y, u, _ := levels(frame, colours[0])
	require.Equal(t, []byte{y, y, y, u}, []byte{frame.Y.Row(80)[99], frame.Y.Row(80)[140], frame.Y.Row(110)[120], frame.U.Row(40)[49]})
	require.Equal(t, noise(width, height).Y.Row(80)[100:140], frame.Y.Row(80)[100:140])
	require.Equal(t, noise(width, height).Y, rendered(t, Options{Style: Boxes}, Marks{}).Y)
}

// TestBlurLeavesNothingOfAFaceOfAnySize paints two faces that differ only in where their features are.
func TestBlurLeavesNothingOfAFaceOfAnySize(t *testing.T) {
	for _, side := range []int{8, 24, 100, 400, 1000} {
		box := facedetect.Box{float32(1001-side) / 2, float32(1001-side) / 2, float32(side), float32(side)}
		var frames [2]*codec.Frame
		for who := range frames {
			frames[who] = noise(1001, 1001)
			clear(frames[who].Y.Pix)
			for y := range side {
				for x := range side {
					// A feature, such as an eye, is a quarter of a face across.
					frames[who].Y.Row(int(box[1]) + y)[int(box[0])+x] = byte(200 * ((4*x/side + 4*y/side + who) % 2))
				}
			}
			new(painter).paint(frames[who], Marks{Width: 1001, Height: 1001, Masks: []facedetect.Box{box}}, Options{})
		}
		for i, sample := range frames[0].Y.Pix {
			if difference := int(sample) - int(frames[1].Y.Pix[i]); max(difference, -difference) > 10 {
				t.Fatalf("faces of %d pixels still differ by %d levels of 200", side, difference)
			}
		}
	}
}

func TestEachPictureGetsItsOwnMarks(t *testing.T) {
	renderer, out := newRig(Options{})
	for i := 7; i < 25; i++ {
		input := Input{unitAt(i), marksOf([]facedetect.Box{face, elsewhere}[i%2])}
		input.Unit.Discard = i < 13
		require.NoError(t, renderer.Add(input))
	}
	require.NoError(t, renderer.Flush())
	require.Len(t, out.frames, 12)
	for i, frame := range out.frames {
		require.Equal(t, unitAt(13+i).PTS, frame.PTS)
		require.Equal(t, []bool{i%2 == 1, i%2 == 0}, []bool{hidden(frame, face), hidden(frame, elsewhere)})
	}
}

type units struct{ next, count int }

func (u *units) Read() (codec.AccessUnit, error) {
	if u.next++; u.next > u.count {
		return codec.AccessUnit{}, io.EOF
	}
	return unitAt(u.next - 1), nil
}

func TestMasksAreHeldBeforeAndAfterAFace(t *testing.T) {
	const count, found, skipped = 60, 30, 5
	renderer, out := newRig(Options{})
	file := NewFile(&units{count: count}, renderer)
	for i := range count - 1 {
		result := resultAt(i)
		if i == found {
			result = resultAt(i, face)
		}
		result.Skipped = i == skipped
		require.NoError(t, file.Add(result))
	}
	require.NoError(t, file.Finish())
	require.Len(t, out.frames, count)
	for i, frame := range out.frames {
		since := time.Duration(i-found) * interval
		noResult := i == skipped || i == count-1
		require.Equal(t, noResult, hidden(frame, elsewhere), "frame %d", i)
		require.Equal(t, noResult || since >= -HoldBefore && since <= holdAfter, hidden(frame, face), "frame %d", i)
	}
}

func TestAFileThatEndsBeforeItsResultsIsAnError(t *testing.T) {
	renderer, _ := newRig(Options{})
	file := NewFile(&units{count: 3}, renderer)
	require.NoError(t, file.Add(resultAt(3)))
	require.ErrorContains(t, file.Finish(), "read again")
}

func TestAMaskCoversWhereAFaceJustWas(t *testing.T) {
	for _, next := range []facedetect.Box{{130, 60, 40, 50}, elsewhere} {
		var history History
		history.Add(resultAt(0, face))
		history.Add(resultAt(1, next))
		frame := rendered(t, Options{}, history.Marks(interval))
		require.True(t, hidden(frame, face) && hidden(frame, next))
		require.False(t, hidden(frame, facedetect.Box{200, 90, 20, 20}))
	}
}

func TestAHeldMaskFollowsAChangeOfSize(t *testing.T) {
	var history History
	small := resultAt(0, scaled(face, 0.5, 0.5))
	small.Width, small.Height = width/2, height/2
	history.Add(small)
	history.Add(resultAt(1))
	require.True(t, hidden(rendered(t, Options{}, history.Marks(interval)), face))
}

func TestHistoryForgets(t *testing.T) {
	var history History
	for i := range 3 * remembered {
		history.Add(resultAt(i))
	}
	require.Zero(t, history.Marks(remembered*interval))
	require.NotZero(t, history.Marks(2*remembered*interval))
}

func BenchmarkPaint720p(b *testing.B) {
	crowd := Marks{Width: 1280, Height: 720}
	for i := range 10 {
		box := facedetect.Box{float32(120 * i), 300, 80, 100}
		crowd.Faces, crowd.Masks = append(crowd.Faces, facedetect.Face{Track: i, Box: box}), append(crowd.Masks, box)
	}
	for name, c := range map[string]struct {
		style Style
		marks Marks
	}{"ten blurs": {Blur, crowd}, "ten boxes": {Boxes, crowd}, "no result": {}} {
		b.Run(name, func(b *testing.B) {
			frame, p := noise(1280, 720), new(painter)
			for b.Loop() {
				p.paint(frame, c.marks, Options{Style: c.style})
			}
		})
	}
}
