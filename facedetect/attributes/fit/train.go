package fit

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

const (
	smilePenalty, eyePenalty = 0.04, 0.02
	// A head within facingYaw degrees of the camera is taken to be looking at it, as most in portraits are.
	facingYaw = 20
)

// lesson is what one shot of a photo teaches.
type lesson struct {
	*photo
	yaw, pitch float64
	irises     gauge.Point
	expression []float64
	// cheeks are measured as if they were eyes. They show how much a photo's dataset gives away.
	eyes, cheeks [][]float64
}

func newLesson(v view, random *rand.Rand) lesson {
	l := lesson{photo: v.photo, irises: v.head.Irises(v.frame), expression: v.head.Expression(v.frame)}
	l.yaw, l.pitch, _ = v.head.Angles()
	// In video the eyes are read from a mesh that has been carried from an earlier frame.
	slip := func() gauge.Point { return complex(random.NormFloat64(), random.NormFloat64()) * 0.025 }
	left, right := v.head.Nudged(slip(), cmplx.Exp(slip())).Eyes(v.frame)
	l.eyes = [][]float64{left, right}
	left, right = onCheeks(v.head).Eyes(v.frame)
	l.cheeks = [][]float64{left, right}
	return l
}

func onCheeks(head *gauge.Head) *gauge.Head { return head.Nudged(0.5i, 1) }

// model is the coefficients, and those of the control, which has cheeks for eyes.
type model struct {
	gauge.Coefficients
	control gauge.Coefficients
}

func train(lessons []lesson) (*model, error) {
	var smiles, eyes, cheeks []example
	var yaw, pitch, across, down points
	for _, l := range lessons {
		if smile, labelled := l.labels[smileLabel]; labelled {
			smiles = append(smiles, example{l.expression, smile})
		}
		// Photos with no label for the eyes are mostly smiling ones, whose narrow eyes are open too.
		open := 1 - l.labels[shutLabel]
		for i := range l.eyes {
			eyes, cheeks = append(eyes, example{l.eyes[i], open}), append(cheeks, example{l.cheeks[i], open})
		}
		yaw.addLabel(l.yaw, l.photo, yawLabel)
		pitch.addLabel(l.pitch, l.photo, pitchLabel)
		if open == 1 && math.Abs(l.yaw) < facingYaw {
			across.add(gauge.Sine(l.yaw), real(l.irises))
			down.add(gauge.Sine(l.pitch), imag(l.irises))
		}
	}
	if min(len(yaw.x), len(pitch.x), len(across.x)) < 2 {
		return nil, errors.New("too few photos have a face with its yaw and pitch")
	}

	// Left and right must mirror each other, so their lines go through the origin.
	m := &model{Coefficients: gauge.Coefficients{Yaw: yaw.line(true), Pitch: pitch.line(false), IrisAcross: across.line(true), IrisDown: down.line(false)}}
	var err error
	if m.Smile, err = logistic(smiles, smilePenalty); err != nil {
		return nil, fmt.Errorf("fit smiles: %w", err)
	}
	if m.Eye, err = logistic(eyes, eyePenalty); err != nil {
		return nil, fmt.Errorf("fit eyes: %w", err)
	}
	if m.control.Eye, err = logistic(cheeks, eyePenalty); err != nil {
		return nil, fmt.Errorf("fit the control: %w", err)
	}
	return m, nil
}

type points struct{ x, y []float64 }

func (p *points) add(x, y float64) { p.x, p.y = append(p.x, x), append(p.y, y) }

func (p *points) addLabel(x float64, of *photo, label string) {
	if y, labelled := of.labels[label]; labelled {
		p.add(x, y)
	}
}

func (p *points) line(throughOrigin bool) gauge.Line {
	intercept, slope := stat.LinearRegression(p.x, p.y, nil, throughOrigin)
	return gauge.Line{Slope: slope, Intercept: intercept}
}
