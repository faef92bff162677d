package video

import (
	"fmt"
	"slices"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Bounds that no honest result comes near.
const (
	maxFaces = 10000
	maxSide  = 1 << 15
)

// checkSense refuses findings that no detector could have made: they may come from any node.
func checkSense(result facedetect.Result) error {
	if result.Width < 1 || result.Height < 1 || max(result.Width, result.Height) > maxSide {
		return fmt.Errorf("a result for a picture of %dx%d makes no sense", result.Width, result.Height)
	}
	if len(result.Faces) > maxFaces {
		return fmt.Errorf("a result with %d faces makes no sense", len(result.Faces))
	}
	if probe := result.Probe; probe != nil {
		absurd := func(height float32) bool { return !within(height, 0, maxSide) }
		if len(probe.Heights) > maxFaces || slices.ContainsFunc(probe.Heights, absurd) {
			return fmt.Errorf("a probe of %d faces makes no sense", len(probe.Heights))
		}
	}
	reach := 4 * float32(max(result.Width, result.Height))
	for _, face := range result.Faces {
		box := face.Box
		sound := within(face.Score, 0, 1) && within(box[0], -reach, reach) && within(box[1], -reach, reach) &&
			within(box[2], 0, reach) && within(box[3], 0, reach)
		if !sound {
			return fmt.Errorf("a face at %v with score %v makes no sense", box, face.Score)
		}
		if face.Attributes != nil && !soundAttributes(face.Attributes) {
			return fmt.Errorf("a face with attributes %+v makes no sense", *face.Attributes)
		}
	}
	return nil
}

func soundAttributes(a *facedetect.Attributes) bool {
	isAngle := func(degrees float32) bool { return within(degrees, -180, 180) }
	return isAngle(a.Yaw) && isAngle(a.Pitch) && isAngle(a.Roll) &&
		within(a.Smile, 0, 1) && within(a.EyesOpen, 0, 1) && within(a.Clarity, 0, 1) &&
		(a.Gaze == nil || isAngle(a.Gaze[0]) && isAngle(a.Gaze[1]))
}

// within is false for NaN.
func within(value, low, high float32) bool { return value >= low && value <= high }

func sensibleFindings(tuple pipeline.Tuple) (*findingsTuple, error) {
	findings, err := pipeline.Decode[findingsTuple](tuple)
	if err != nil {
		return nil, err
	}
	return findings, checkSense(findings.Result)
}
