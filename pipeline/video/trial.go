package video

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Sample is a GOP whose answers are known.
type Sample struct {
	Units []codec.AccessUnit
	// Faces holds the boxes of some of its frames.
	Faces map[int][][4]float32
}

// Try has an untried worker analyse the sample on each of its executors, and checks the answers. It returns the
// frames a second of one executor, timed on a second pass, since the first also loads the networks.
func (s Sample) Try(ctx context.Context, home *pipeline.Worker, worker string, executors int) (speed float64, err error) {
	topology, err := Topology("trial", 0)
	if err != nil {
		return 0, err
	}
	var slots []pipeline.Slot
	for executor := range executors {
		slots = append(slots, pipeline.Slot{Worker: worker, Executor: executor})
	}
	assignment := pipeline.Assignment{Slots: map[string][]pipeline.Slot{Decoder: slots, FaceDetector: slots}, Trial: true}
	for range 2 {
		units, answers := unitList(slices.Repeat(s.Units, executors)), 0
		pass, err := StartMap(ctx, home, topology, assignment, Recording{
			Source: &units, Settings: facedetect.DefaultSettings(),
			Has: func(uint64) bool { return false },
			Keep: func(mapped Mapped) error {
				answers++
				return s.Check(mapped.Results)
			},
		})
		if err == nil {
			err = pass.Wait()
		}
		if err == nil && answers < executors {
			err = s.Check(nil)
		}
		if err != nil {
			return 0, err
		}
		progress := pass.Progress()
		speed = float64(progress.Done) / max(progress.Busy.Seconds(), 1e-3)
	}
	return speed, nil
}

// Check says what is wrong with some results for the sample.
func (s Sample) Check(results []facedetect.Result) error {
	const sameFace = 0.5
	if len(results) != len(s.Units) {
		return fmt.Errorf("it gave results for %d frames of %d", len(results), len(s.Units))
	}
	for frame, boxes := range s.Faces {
		found := results[frame].Faces
		if len(found) != len(boxes) {
			return fmt.Errorf("it found %d faces where there are %d", len(found), len(boxes))
		}
		for _, box := range boxes {
			if !slices.ContainsFunc(found, func(face facedetect.Face) bool { return face.Box.IoU(box) >= sameFace }) {
				return fmt.Errorf("it found no face at %v", box)
			}
		}
	}
	return nil
}

type unitList []codec.AccessUnit

func (r *unitList) Read() (unit codec.AccessUnit, err error) {
	if len(*r) == 0 {
		return unit, io.EOF
	}
	unit, *r = (*r)[0], (*r)[1:]
	return unit, nil
}
