package audience

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

var noon = time.Date(2030, 5, 17, 12, 0, 0, 0, time.UTC)

func at(seconds float64) time.Time { return noon.Add(time.Duration(seconds * float64(time.Second))) }

func eventOf(from, to float64) Event { return Event{Span: Span{at(from), at(to)}, TimeZone: "UTC"} }

// guest is a face that stands at x from one second to another.
type guest struct {
	track    int
	x        float32
	from, to float64
	look     *facedetect.Attributes
}

// film counts a minute at 10 frames a second, which arrive in bursts, with nothing analysed within gap.
func film(guests []guest, gap [2]float64, zones ...Zone) []Series {
	counter := NewCounter("Stage", false)
	counter.SetZones(zones)
	for frame := range 600 {
		second := float64(frame) / 10
		if second >= gap[0] && second < gap[1] {
			counter.Skip()
			continue
		}
		result := facedetect.Result{PTS: at(second).Sub(noon), Width: 1000, Height: 500}
		for _, g := range guests {
			if second >= g.from && second < g.to {
				result.Faces = append(result.Faces, facedetect.Face{Track: g.track, Box: facedetect.Box{g.x, 100, 50, 60}, Attributes: g.look})
			}
		}
		counter.Add(result, at(second+float64(frame%5)/10))
	}
	return counter.Drain()
}

func reportOn(event Event, all ...Series) Report {
	reporter := NewReporter(event)
	for _, series := range all {
		reporter.Add(series)
	}
	return reporter.Report()
}

func TestWhatMakesAnArrival(t *testing.T) {
	for name, c := range map[string]struct {
		guests   []guest
		gap      [2]float64
		arrivals int
		dwell    float64
	}{
		"two visits":                {guests: []guest{{1, 100, 5, 25, nil}, {2, 600, 10, 50, nil}}, arrivals: 2, dwell: 30},
		"a glimpse":                 {guests: []guest{{1, 100, 5, 25, nil}, {2, 600, 10, 10.3, nil}}, arrivals: 1, dwell: 20},
		"hidden, with a new number": {guests: []guest{{1, 100, 5, 15, nil}, {2, 130, 18, 25, nil}}, arrivals: 1, dwell: 20},
		"away for long":             {guests: []guest{{1, 100, 5, 15, nil}, {2, 100, 25, 35, nil}}, arrivals: 2, dwell: 10},
		"another, elsewhere":        {guests: []guest{{1, 100, 5, 15, nil}, {2, 600, 15, 25, nil}}, arrivals: 2, dwell: 10},
		"a neighbour":               {guests: []guest{{1, 100, 5, 25, nil}, {2, 160, 15, 25, nil}}, arrivals: 2, dwell: 15},
		"through a short gap":       {[]guest{{1, 100, 5, 20, nil}, {2, 100, 20, 45, nil}}, [2]float64{15, 35}, 1, 40},
		"through a long gap":        {[]guest{{1, 100, 5, 55, nil}}, [2]float64{10, 50}, 2, 5},
	} {
		t.Run(name, func(t *testing.T) {
			summary := reportOn(eventOf(0, 60), film(c.guests, c.gap)...).Total.Summary
			assert.Equal(t, c.arrivals, summary.Arrivals)
			assert.InDelta(t, c.dwell, *summary.DwellSeconds, 0.15)
		})
	}
}

func TestAVisitThatBeganBeforeAnEventDwellsInItAndDoesNotArrive(t *testing.T) {
	summary := reportOn(eventOf(20, 60), film([]guest{{1, 100, 5, 50, nil}, {2, 600, 30, 40, nil}}, [2]float64{})...).Total.Summary
	assert.Equal(t, 1, summary.Arrivals)
	assert.InDelta(t, 20, *summary.DwellSeconds, 0.15)
}

func TestAGapIsNotZeroAndAnEmptyRoomIs(t *testing.T) {
	total := reportOn(eventOf(0, 60), film([]guest{{1, 100, 0, 50, nil}}, [2]float64{19.95, 40})...).Total
	assert.Nil(t, total.Steps[2])
	assert.Nil(t, total.Steps[3])
	assert.InDelta(t, 1, total.Steps[4].Faces, 0)
	assert.Zero(t, total.Steps[5].Faces)
	assert.InDelta(t, 40, total.Summary.AnalysedSeconds, 0.3)
	assert.InDelta(t, 0.75, total.Summary.Faces, 0.06)
}

func TestZonesAndSharesOfTheFacesThatWereRead(t *testing.T) {
	lines := reportOn(eventOf(0, 60), film([]guest{
		{1, 100, 0, 60, &facedetect.Attributes{Smile: 0.9, Clarity: 1}},
		{2, 300, 0, 60, &facedetect.Attributes{Yaw: -40, Clarity: 1}},
		{3, 475, 0, 60, &facedetect.Attributes{Smile: 0.9, Clarity: 0.1}},
		{4, 990, 0, 60, nil},
		{5, 700, 30, 30.2, nil},
	}, [2]float64{}, Zone{Name: "Left", Area: []float32{0, 0, 0.5, 1}}, Zone{Name: "Right", Area: []float32{0.5, 0, 0.5, 1}})...).Lines
	require.Len(t, lines, 3)
	whole, left, right := lines[0].Summary, lines[1].Summary, lines[2].Summary
	assert.Equal(t, []int{4, 2, 2}, []int{whole.Peak, left.Peak, right.Peak})
	assert.Equal(t, []*float64{new(50.0), new(50.0), new(50.0)}, []*float64{whole.ReadPercent, whole.FacingPercent, whole.SmilingPercent})
	assert.Nil(t, right.SmilingPercent)
}

func TestFacesInViewAreUnknownOnceAnalysisStops(t *testing.T) {
	counter := NewCounter("Stage", false)
	for i := range 3 {
		counter.Add(facedetect.Result{PTS: time.Duration(i) * time.Second, Width: 9, Height: 9, Faces: []facedetect.Face{{Track: 1}}}, at(float64(i)))
	}
	faces, known := counter.InView("", at(3))
	assert.True(t, known)
	assert.Equal(t, 1, faces)
	_, known = counter.InView("", at(60))
	assert.False(t, known)
}
