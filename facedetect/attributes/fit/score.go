package fit

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"
)

// trial is a way of showing every photo, and the scores for it.
type trial struct {
	name string
	shot shot

	smile, eyes, control tally
	clarity              []float64
	smilingOpen          []float64
	yaw, pitch           points
	// gaze is that of heads turned a little, most of which look at the camera.
	gazeYaw, gazePitch, headYaw []float64
}

// newTrials include two that swap the datasets' looks: the photos of shut eyes are the sharper and the
// more tightly cropped, but small shots make them soft and tight ones make the others as tight.
func newTrials() []*trial {
	return []*trial{
		{name: "160 px", shot: shot{height: 160}},
		{name: "96 px, tight", shot: shot{height: 96, tight: true}},
		{name: "64 px, JPEG 75", shot: shot{height: 64, quality: 75}},
		{name: "48 px, JPEG 75", shot: shot{height: 48, quality: 75}},
		{name: "48 px, JPEG 30", shot: shot{height: 48, quality: 30}},
		{name: "smeared", shot: shot{height: 56, detail: 18, quality: 30}},
	}
}

// tally counts the right answers for each of two labels.
type tally struct{ right, all [2]float64 }

func (t *tally) count(of *photo, label string, chance float64) {
	if answer, labelled := of.labels[label]; labelled {
		t.all[int(answer)]++
		if math.Round(chance) == answer {
			t.right[int(answer)]++
		}
	}
}

func (t *tally) recall(answer int) float64 { return t.right[answer] / t.all[answer] }
func (t *tally) balanced() float64         { return (t.recall(0) + t.recall(1)) / 2 }

// score counts a face that was not found as wrong, and as having angles of zero.
func (t *trial) score(m *model, v view) {
	smile, open, control := math.NaN(), math.NaN(), math.NaN()
	var yaw, pitch float64
	if v.head != nil {
		smile, open, control = m.Smiling(v.frame, v.head), m.EyesOpen(v.frame, v.head), m.control.EyesOpen(v.frame, onCheeks(v.head))
		yaw, pitch, _ = m.Pose(v.head)
		t.clarity = append(t.clarity, v.head.Clarity)
	}
	t.smile.count(v.photo, smileLabel, smile)
	t.eyes.count(v.photo, shutLabel, 1-open)
	t.control.count(v.photo, shutLabel, 1-control)
	t.yaw.addLabel(yaw, v.photo, yawLabel)
	t.pitch.addLabel(pitch, v.photo, pitchLabel)
	if v.head != nil && v.labels[smileLabel] == 1 {
		t.smilingOpen = append(t.smilingOpen, math.Round(open))
	}
	if turned := math.Abs(yaw); open >= 0.5 && turned >= 8 && turned < facingYaw {
		gazeYaw, gazePitch := m.Gaze(v.frame, v.head)
		t.gazeYaw, t.gazePitch = append(t.gazeYaw, math.Abs(gazeYaw)), append(t.gazePitch, math.Abs(gazePitch))
		t.headYaw = append(t.headYaw, turned)
	}
}

func (p *points) meanError() float64 {
	var sum float64
	for i := range p.x {
		sum += math.Abs(p.x[i] - p.y[i])
	}
	return sum / float64(len(p.x))
}

func printScores(out io.Writer, trials []*trial) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "held out\tclarity\tsmile\teyes\topen\tshut\topen, smiling\tcheeks\tyaw\tpitch\tpitch r\tturned head\tits gaze")
	for _, t := range trials {
		fmt.Fprintf(table, "%s\t%.2f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.1f\t%.1f\t%.2f\t%.1f\t%.1f, %.1f\n", t.name, stat.Mean(t.clarity, nil),
			t.smile.balanced(), t.eyes.balanced(), t.eyes.recall(0), t.eyes.recall(1), stat.Mean(t.smilingOpen, nil), t.control.balanced(),
			t.yaw.meanError(), t.pitch.meanError(), stat.Correlation(t.pitch.x, t.pitch.y, nil),
			stat.Mean(t.headYaw, nil), stat.Mean(t.gazeYaw, nil), stat.Mean(t.gazePitch, nil))
	}
	return table.Flush()
}
