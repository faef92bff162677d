package bench

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// plot is a line chart whose axes start at zero.
type plot struct {
	title, x, y string
	series      []series
}

type series struct {
	name   string
	points []point
	// level, if not zero, is drawn as a dashed line across the plot.
	level float64
}

type point struct{ x, y float64 }

// colours are Okabe and Ito's, which colour-blind readers can tell apart.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"}

// ticks returns round numbers from zero to at least most, a whole number apart.
func ticks(most float64) []float64 {
	const mostSteps = 6
	step := 1.0
	for i := 0; step*mostSteps < most; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	var all []float64
	for i := range int(max(math.Ceil(most/step), 1)) + 1 {
		all = append(all, float64(i)*step)
	}
	return all
}

func (p plot) svg() string {
	const width, height, left, right, top, bottom = 680.0, 400.0, 70.0, 540.0, 45.0, 345.0
	var most point
	for _, s := range p.series {
		for _, at := range s.points {
			most = point{max(most.x, at.x), max(most.y, at.y, s.level)}
		}
	}
	xs, ys := ticks(most.x), ticks(most.y)
	x := func(value float64) float64 { return left + (right-left)*value/xs[len(xs)-1] }
	y := func(value float64) float64 { return bottom - (bottom-top)*value/ys[len(ys)-1] }

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	text := func(x, y float64, attributes, content string) {
		add(`<text x="%.0f" y="%.0f" %s>%s</text>`, x, y, attributes, html.EscapeString(content))
	}
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %v %v" font-family="sans-serif" font-size="13">`, width, height)
	add(`<title>%s</title><rect width="100%%" height="100%%" fill="white"/>`, html.EscapeString(p.title))
	text(left, top-20, `font-size="16"`, p.title)
	text((left+right)/2, height-12, `text-anchor="middle"`, p.x)
	text(-(top+bottom)/2, 16, `text-anchor="middle" transform="rotate(-90)"`, p.y)
	for _, tick := range xs {
		text(x(tick), bottom+20, `text-anchor="middle"`, fmt.Sprint(tick))
	}
	for _, tick := range ys {
		add(`<path d="M%v %.1fH%v" stroke="#ddd"/>`, left, y(tick), right)
		text(left-8, y(tick)+4, `text-anchor="end"`, fmt.Sprint(tick))
	}
	for i, s := range p.series {
		colour := colours[i%len(colours)]
		var line []string
		for _, at := range s.points {
			line = append(line, fmt.Sprintf("%.1f,%.1f", x(at.x), y(at.y)))
			add(`<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>`, x(at.x), y(at.y), colour)
		}
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(line, " "), colour)
		if s.level > 0 {
			add(`<path d="M%v %.1fH%v" stroke="%s" stroke-dasharray="5 4"/>`, left, y(s.level), right, colour)
		}
		text(right+16, top+10+20*float64(i), `font-weight="bold" fill="`+colour+`"`, s.name)
	}
	return svg.String() + "</svg>\n"
}
