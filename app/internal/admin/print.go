package admin

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/skip2/go-qrcode"

	"github.com/mobilestorm/mobilestorm/app/internal/terminal"
)

// absent stands in a table for a value that there is not.
const absent = "-"

// printer writes a command's reply. All text passes through harmless on its way out.
type printer struct {
	writer   io.Writer
	json     bool
	terminal bool
}

func newPrinter(writer io.Writer, json bool) *printer {
	return &printer{writer: writer, json: json, terminal: terminal.Is(writer)}
}

// print writes reply as JSON, or else the page that describe makes.
func (p *printer) print(reply any, describe func(*page)) error {
	page := &page{terminal: p.terminal}
	if p.json {
		if err := page.json(reply); err != nil {
			return err
		}
	} else {
		describe(page)
	}
	_, err := io.WriteString(p.writer, page.text.String())
	return err
}

// say is print for a reply that one sentence describes.
func (p *printer) say(reply any, format string, args ...any) error {
	return p.print(reply, func(page *page) { page.linef(format, args...) })
}

// line writes one line of a reply that is still arriving.
func (p *printer) line(text string) error {
	_, err := fmt.Fprintln(p.writer, harmless(text))
	return err
}

// removed is the JSON reply of a command that removes something.
type removed struct {
	Removed string `json:"removed"`
}

// page is text being laid out for a terminal.
type page struct {
	text     strings.Builder
	terminal bool
}

func (p *page) linef(format string, args ...any) {
	p.text.WriteString(harmless(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) gap() {
	p.text.WriteString("\n")
}

func (p *page) json(value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for line := range strings.Lines(encoded.String()) {
		p.linef("%s", strings.TrimSuffix(line, "\n"))
	}
	return nil
}

// row is one line of a table.
type row []string

// table lines up columns by their width on screen, which text/tabwriter gets wrong for Chinese or emoji.
func (p *page) table(rows []row) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		p.linef("%s", strings.TrimRight(line.String(), " "))
	}
}

// list is a table with a heading and a row for each item, or the sentence ifEmpty.
func list[Item any](p *page, items []Item, ifEmpty string, heading row, describe func(Item) row) {
	if len(items) == 0 {
		p.linef("%s", ifEmpty)
		return
	}
	rows := []row{heading}
	for _, item := range items {
		rows = append(rows, describe(item))
	}
	p.table(rows)
}

// facts is a table of labels and values, less those whose value is empty.
func (p *page) facts(facts ...row) {
	var rows []row
	for _, fact := range facts {
		if fact[1] != "" {
			rows = append(rows, row{fact[0] + ":", fact[1]})
		}
	}
	p.table(rows)
}

// qr draws link, on a terminal only. It sets its own colours, since some scanners cannot read a negative.
func (p *page) qr(link string) {
	const whiteOnBlack, reset = "\x1b[97;40m", "\x1b[0m"
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil || !p.terminal {
		return // A link that is empty or too long for a code is still shown as text.
	}
	p.gap()
	for line := range strings.Lines(code.ToSmallString(false)) {
		p.text.WriteString(whiteOnBlack + strings.TrimSuffix(line, "\n") + reset + "\n")
	}
}

func width(cell string) int {
	return uniseg.StringWidth(harmless(cell))
}

// harmless spells out the characters that would steer a terminal or reorder a line.
// It does so as JSON would, so a line of JSON keeps its meaning.
func harmless(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func rate(fps float64) string {
	return fmt.Sprintf("%.1f", fps)
}

// reading formats a measurement that a node may not have.
func reading(value *float64, format string) string {
	if value == nil {
		return absent
	}
	return fmt.Sprintf(format, *value)
}
