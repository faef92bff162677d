package gauge

import (
	"math"
	"math/cmplx"

	"github.com/mobilestorm/mobilestorm/codec"
)

// eyeballRadius is in spans: 11 mm from an eye's pivot to its pupil, and 63 mm from eye to eye.
const eyeballRadius = 11.0 / 63

// Coefficients turn measurements into attributes. They are fitted to labelled photos.
type Coefficients struct {
	// Yaw and Pitch correct the mesh's angles.
	Yaw, Pitch Line
	// IrisAcross and IrisDown give Irises for someone who looks at the camera, from the sines of the
	// mesh's yaw and pitch.
	IrisAcross, IrisDown Line
	// Smile weighs an Expression, and Eye one of Eyes.
	Smile, Eye Classifier
}

// Line is a straight line.
type Line struct{ Slope, Intercept float64 }

// At is its height at x.
func (l Line) At(x float64) float64 { return l.Slope*x + l.Intercept }

// Classifier is a logistic regression.
type Classifier struct {
	Bias    float64
	Weights []float64
}

// Logit is the logarithm of the odds that the answer is yes.
func (c Classifier) Logit(features []float64) float64 {
	logit := c.Bias
	for i, weight := range c.Weights {
		logit += weight * features[i]
	}
	return logit
}

// Chance turns a logit into a probability.
func Chance(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// Sine is that of an angle in degrees.
func Sine(angle float64) float64 { return math.Sin(angle * math.Pi / 180) }

// Pose is in degrees.
func (c *Coefficients) Pose(h *Head) (yaw, pitch, roll float64) {
	yaw, pitch, roll = h.Angles()
	return min(max(c.Yaw.At(yaw), -90), 90), min(max(c.Pitch.At(pitch), -90), 90), roll
}

// usualLogit keeps a face that cannot be made out from counting as smiling, or as having its eyes shut.
const usualLogit = 0.5

// hedged is a chance that gives way to what is usual as the face gets less clear, or turns to a
// profile, of which the photos have next to none.
func (h *Head) hedged(measured, usual float64) float64 {
	const knownYaw, profileYaw = 35, 55
	yaw, _, _ := h.Angles()
	trust := h.Clarity * min(max((profileYaw-math.Abs(yaw))/(profileYaw-knownYaw), 0), 1)
	return Chance(trust*measured + (1-trust)*usual)
}

// Smiling is the chance that a face smiles.
func (c *Coefficients) Smiling(frame *codec.Frame, h *Head) float64 {
	return h.hedged(c.Smile.Logit(h.Expression(frame)), -usualLogit)
}

// EyesOpen is the chance that a face's eyes are open.
func (c *Coefficients) EyesOpen(frame *codec.Frame, h *Head) float64 {
	left, right := h.Eyes(frame)
	share := h.rightShare()
	return h.hedged((1-share)*c.Eye.Logit(left)+share*c.Eye.Logit(right), usualLogit)
}

// Gaze is the line of sight in degrees, to the picture's right and up. The head's pose says where the
// irises would be if they faced the camera, and the eyeballs have turned by their distance from there.
func (c *Coefficients) Gaze(frame *codec.Frame, h *Head) (yaw, pitch float64) {
	yaw, pitch, _ = h.Angles()
	facing := complex(c.IrisAcross.At(Sine(yaw)), c.IrisDown.At(Sine(pitch)))
	sight := (h.Irises(frame) - facing) / eyeballRadius * h.level()
	const furthest = 0.95 // The sine of about 70 degrees, past which no iris is seen.
	sight = times(sight, furthest/max(cmplx.Abs(sight), furthest))
	toward := math.Sqrt(1 - real(sight*cmplx.Conj(sight)))
	return degrees(math.Atan2(real(sight), toward)), degrees(math.Asin(-imag(sight)))
}
