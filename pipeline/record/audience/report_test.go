package audience

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// seen is a sample in which so many faces stood for so many seconds.
func seen(second, seconds, faces, smiling float64) Sample {
	return Sample{SlotAt(at(second)), Tally{
		Analysed: seconds, Faces: faces * seconds, Read: faces * seconds, Smiling: smiling * seconds, Peak: int(faces),
	}}
}

func TestTheTotalAddsUpCamerasAtEachMoment(t *testing.T) {
	report := reportOn(eventOf(0, 40),
		Series{Source{Camera: "A"}, []Sample{seen(0, 10, 10, 0), seen(10, 10, 2, 0), seen(20, 10, 2, 0)}},
		Series{Source{Camera: "A", Zone: "Bar"}, []Sample{seen(0, 10, 7, 0)}},
		Series{Source{Camera: "B"}, []Sample{seen(0, 4, 1, 0), seen(10, 10, 8, 0)}},
		Series{Source{Camera: "demo", Demo: true}, []Sample{seen(0, 10, 99, 0), seen(30, 10, 99, 0)}})
	assert.Equal(t, 11, report.Total.Summary.Peak, "not the sum of peaks from different times")
	assert.InDelta(t, 11, report.Total.Steps[0].Faces, 0, "a camera that was analysed in part still has its faces")
	assert.Nil(t, report.Total.Steps[3])
	assert.Equal(t, []bool{false, false, true, false}, report.Partial)
}

func TestTopMomentsAreApart(t *testing.T) {
	report := reportOn(eventOf(0, 3600), Series{Source{Camera: "A"}, []Sample{
		seen(0, 10, 1, 1), seen(1000, 10, 20, 2), seen(1060, 10, 19, 9), seen(2000, 10, 5, 0), seen(3000, 1, 50, 50),
	}})
	var got []string
	for _, moment := range report.Moments {
		got = append(got, moment.Kind+" "+moment.At.Format(time.TimeOnly))
	}
	assert.Equal(t, []string{"faces 12:16:40", "faces 12:33:20", "faces 12:00:00", "smiling 12:17:40", "smiling 12:00:00"}, got)
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"": "", "Stage": "Stage", "入口": "入口", "May ball": "May ball", "Hall 1": "Hall 1", "=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@A1": "'@A1",
		"＝1": "'＝1", "007": "'007", "1-2": "'1-2", "true": "'true", "May 5": "'May 5", "a; =1+1": "a;' =1+1",
	} {
		assert.Equal(t, want, asText(name))
	}
}

func TestCSVHasLocalTimesAndEmptyGaps(t *testing.T) {
	event, err := Event{}.Revised(Plan{Name: `=A1, "b"`, Start: "2030-10-27T01:59:50+01:00", End: "2030-10-27T01:00:10Z", TimeZone: "Europe/Lisbon"})
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, reportOn(event, Series{Source{Camera: "A"}, []Sample{seen(event.Start.Sub(noon).Seconds(), 10, 4, 1)}}).WriteCSV(&text))
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 7)
	assert.Equal(t, `step|'=A1, "b"|A||2030-10-27 01:59:50|2030-10-27 01:00:00|UTC+01:00|10|4|4|0||100|0|25`, strings.Join(rows[5], "|"))
	assert.Equal(t, `step|'=A1, "b"|A||2030-10-27 01:00:00|2030-10-27 01:00:10|UTC+00:00|0|||||||`, strings.Join(rows[6], "|"))
}

func TestAPlanThatCannotBeIsRefused(t *testing.T) {
	event, err := Event{}.Revised(Plan{Start: "2030-03-30 09:00", End: "2030-03-31T09:00", TimeZone: "Europe/Lisbon"})
	require.NoError(t, err)
	assert.Equal(t, 23*time.Hour, event.End.Sub(event.Start))
	for want, plan := range map[string]Plan{
		"is not one": {TimeZone: "Local"}, "skip": {End: "2030-03-31 01:30"}, "later than": {End: "2030-03-30 09:00"},
		"31 days": {End: "2031-03-30 09:00"}, "a time like": {Start: "tomorrow"}, "year": {Start: "1969-01-01 00:00"},
	} {
		_, err := event.Revised(plan)
		assert.ErrorContains(t, err, want)
	}
}

func TestASpanWithoutOtherEvents(t *testing.T) {
	span := eventOf(10, 100).Span
	assert.Equal(t, []Span{{at(20), at(40)}, {at(70), at(100)}},
		span.Without([]Event{eventOf(50, 60), eventOf(40, 70), eventOf(0, 20), eventOf(100, 200)}))
	assert.Empty(t, span.Without([]Event{eventOf(0, 50), eventOf(50, 100)}))
}
