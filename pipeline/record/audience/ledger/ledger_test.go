package ledger

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
)

func open(tb testing.TB, path string) *Ledger {
	l, err := Open(path)
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, l.Close()) })
	return l
}

func plan(tb testing.TB, id, start, end string) audience.Event {
	event, err := audience.Event{ID: id}.Revised(audience.Plan{Name: "Gala", Start: start, End: end, TimeZone: "Europe/Lisbon"})
	require.NoError(tb, err)
	return event
}

// steady has the same tally in each slot of an event.
func steady(source audience.Source, event audience.Event) []audience.Series {
	series := audience.Series{Source: source}
	for slot := audience.SlotAt(event.Start); slot < audience.SlotAt(event.End); slot++ {
		series.Samples = append(series.Samples, audience.Sample{Slot: slot, Tally: audience.Tally{
			Analysed: 10, Faces: 40, Read: 20, Facing: 15, Smiling: 5, Stayed: 41, Peak: 6, Arrivals: 1, Carried: 3,
		}})
	}
	return []audience.Series{series}
}

func report(tb testing.TB, l *Ledger, event audience.Event) audience.Report {
	r, err := l.Report(event, false)
	require.NoError(tb, err)
	return r
}

// Each folder of testdata was written by the version of the format that it is named for, and never changes.
func TestEveryVersionOpens(t *testing.T) {
	for v := 1; v <= version; v++ {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(fmt.Sprintf("testdata/v%d", v))))
		l := open(t, filepath.Join(dir, "audience.db"))
		events, err := l.Events()
		require.NoError(t, err)
		require.Equal(t, []audience.Event{plan(t, "gala", "2030-05-17 18:29", "2030-05-17 18:31")}, events)
		r := report(t, l, events[0])
		require.Len(t, r.Lines, 2, "the demo camera is left out")
		assert.Equal(t, audience.Source{Camera: "Stage", Zone: "Bar"}, r.Lines[1].Source)
		assert.Equal(t, &audience.Figures{
			AnalysedSeconds: 120, Faces: 4, Peak: 6, Arrivals: 12, DwellSeconds: new(32.8),
			ReadPercent: new(50.0), FacingPercent: new(75.0), SmilingPercent: new(25.0),
		}, r.Total.Summary)
	}
}

func TestANewerVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audience.db")
	_, err := open(t, path).db.Exec(fmt.Sprint("PRAGMA user_version = ", version+1))
	require.NoError(t, err)
	_, err = Open(path)
	assert.ErrorContains(t, err, "newer Mobile Storm")
}

func TestSamplesOfOneSlotAddUpInAnyOrder(t *testing.T) {
	l, stage := open(t, filepath.Join(t.TempDir(), "audience.db")), audience.Source{Camera: "Stage"}
	whole := plan(t, "", "2030-05-17 18:00", "2030-05-17 18:02")
	require.NoError(t, l.Add(steady(stage, plan(t, "", "2030-05-17 18:01", "2030-05-17 18:02"))))
	require.NoError(t, l.Add(steady(stage, whole)))
	steps := report(t, l, whole).Total.Steps
	assert.Equal(t, []int{1, 2, 6}, []int{steps[0].Arrivals, steps[11].Arrivals, steps[11].Peak})
}

func TestDeletionTakesExactlyItsSpanAndLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	l := open(t, filepath.Join(dir, "audience.db"))
	day, doomed := plan(t, "day", "2030-05-17 17:00", "2030-05-17 21:00"), plan(t, "doomed-event", "2030-05-17 18:10", "2030-05-17 19:40")
	require.NoError(t, l.Add(append(steady(audience.Source{Camera: "Stage"}, day), steady(audience.Source{Camera: "doomed-camera"}, doomed)...)))
	require.NoError(t, l.Put(doomed))
	require.NoError(t, l.Delete(doomed.ID, []audience.Span{doomed.Span}))

	assert.Nil(t, report(t, l, doomed).Total.Summary)
	assert.InDelta(t, 150*60, report(t, l, day).Total.Summary.AnalysedSeconds, 0)
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NotContains(t, string(data), "doomed", file)
	}
}

// BenchmarkReport reads three days of 16 cameras with two zones each, and encodes the report.
func BenchmarkReport(b *testing.B) {
	l, event := open(b, filepath.Join(b.TempDir(), "audience.db")), plan(b, "", "2030-05-17 00:00", "2030-05-20 00:00")
	for camera := range 16 {
		for _, zone := range []string{"", "Bar", "Door"} {
			require.NoError(b, l.Add(steady(audience.Source{Camera: fmt.Sprint("Camera ", camera), Zone: zone}, event)))
		}
	}
	require.InDelta(b, (72 * time.Hour).Seconds(), report(b, l, event).Total.Summary.AnalysedSeconds, 0)
	for b.Loop() {
		_, err := json.Marshal(report(b, l, event))
		require.NoError(b, err)
	}
}
