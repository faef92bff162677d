package audience

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"time"
)

var csvHeading = []string{
	"row", "event", "camera", "zone", "start", "end", "utc_offset", "analysed_seconds", "faces_in_view", "peak_faces",
	"arrivals", "dwell_seconds", "read_percent", "facing_percent", "smiling_percent",
}

// WriteCSV writes each line's summary, and then each line's steps. A gap has empty cells.
func (r Report) WriteCSV(w io.Writer) error {
	const byteOrderMark = "\uFEFF" // Without it, Excel takes the names for Latin-1.
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	var summaries, steps [][]string
	step := time.Duration(r.StepSeconds) * time.Second
	for _, line := range append([]Line{r.Total}, r.Lines...) {
		event, camera, zone := asText(r.Event.Name), asText(line.Camera), asText(line.Zone)
		row := func(kind string, start, end time.Time, figures *Figures) []string {
			return append([]string{
				kind, event, camera, zone, start.Format(time.DateTime), end.Format(time.DateTime), start.Format("UTC-07:00"),
			}, figures.cells()...)
		}
		summaries = append(summaries, row("summary", r.Event.Start, r.Event.End, line.Summary))
		for i, figures := range line.Steps {
			start := r.Event.Start.Add(time.Duration(i) * step)
			steps = append(steps, row("step", start, start.Add(min(step, r.Event.End.Sub(start))), figures))
		}
	}
	return csv.NewWriter(w).WriteAll(append(append([][]string{csvHeading}, summaries...), steps...))
}

func (f *Figures) cells() []string {
	if f == nil {
		return []string{"0", "", "", "", "", "", "", ""}
	}
	number := func(value *float64) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, 'f', -1, 64)
	}
	return []string{
		number(&f.AnalysedSeconds), number(&f.Faces), strconv.Itoa(f.Peak), strconv.Itoa(f.Arrivals),
		number(f.DwellSeconds), number(f.ReadPercent), number(f.FacingPercent), number(f.SmilingPercent),
	}
}

var (
	// A spreadsheet may take for a formula, a number or a date whatever starts with no letter, and these words.
	notText = regexp.MustCompile(`(?i)^(\PL|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*[ ./-]*\d[\d ,./-]*$)`)
	// Where the list separator is a semicolon, a cell starts after each.
	afterSemicolon = regexp.MustCompile(`;([\s"]*[=+\-@])`)
)

// asText puts an apostrophe before what a spreadsheet would not leave as it is.
func asText(name string) string {
	if name = afterSemicolon.ReplaceAllString(name, ";'$1"); notText.MatchString(name) {
		return "'" + name
	}
	return name
}
