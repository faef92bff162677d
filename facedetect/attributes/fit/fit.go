// Package fit makes the coefficients that package attributes embeds, from labelled photos.
package fit

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

// The table's columns.
const smileLabel, shutLabel, yawLabel, pitchLabel = "smile", "eyes_closed", "yaw", "pitch"

const folds, shotsPerPhoto = 5, 10

// view is one shot of a photo. Its head is nil if the mesh found none.
type view struct {
	*photo
	frame *codec.Frame
	head  *gauge.Head
}

// studio takes shots. Its chance is seeded, so the same photos give the same coefficients.
type studio struct {
	mesh   *gauge.Mesh
	random *rand.Rand
}

// Fit returns the coefficients, as JSON, for all the photos in a table. It also reports how each fifth
// of the photos scores with coefficients fitted to the other four.
func Fit(table string, detector *facedetect.Detector, mesh []byte, load facedetect.Loader, report io.Writer) ([]byte, error) {
	all, err := readPhotos(table)
	if err != nil {
		return nil, err
	}
	var photos []*photo
	for _, p := range all {
		if err := p.locate(detector); err != nil {
			return nil, err
		}
		if p.box[3] > 0 {
			p.fold, photos = len(photos)%folds, append(photos, p)
		}
	}
	fmt.Fprintf(report, "The detector found a face in %d of %d photos.\n", len(photos), len(all))

	s := studio{&gauge.Mesh{Model: mesh, Load: load}, rand.New(rand.NewPCG(1, 1))}
	defer s.mesh.Close()
	lessons, err := s.lessons(photos)
	if err != nil {
		return nil, err
	}
	if err := s.crossValidate(photos, lessons, report); err != nil {
		return nil, err
	}
	m, err := train(lessons)
	if err != nil {
		return nil, err
	}
	return json.Marshal(m.Coefficients)
}

func (s studio) view(p *photo, how shot) (view, error) {
	const runs = 3
	frame, box, err := how.take(p, s.random)
	if err != nil {
		return view{}, err
	}
	head, err := s.mesh.Find(frame, gauge.CropAround(box), runs)
	return view{p, frame, head}, err
}

func (s studio) lessons(photos []*photo) ([]lesson, error) {
	var lessons []lesson
	for _, p := range photos {
		// Each photo is limited to the detail of one of the other kind, which leaves both kinds alike.
		others := slices.DeleteFunc(slices.Clone(photos), func(other *photo) bool { return other.labels[shutLabel] == p.labels[shutLabel] })
		if len(others) == 0 {
			return nil, fmt.Errorf("photos are needed with %s of both 0 and 1", shutLabel)
		}
		for range shotsPerPhoto {
			v, err := s.view(p, randomShot(s.random, others[s.random.IntN(len(others))]))
			if err != nil {
				return nil, err
			}
			if v.head != nil && v.head.Clear() {
				lessons = append(lessons, newLesson(v, s.random))
			}
		}
	}
	return lessons, nil
}

func (s studio) crossValidate(photos []*photo, lessons []lesson, report io.Writer) error {
	var models [folds]*model
	for fold := range models {
		var err error
		if models[fold], err = train(slices.DeleteFunc(slices.Clone(lessons), func(l lesson) bool { return l.fold == fold })); err != nil {
			return err
		}
	}
	trials := newTrials()
	for _, t := range trials {
		for _, p := range photos {
			v, err := s.view(p, t.shot)
			if err != nil {
				return err
			}
			t.score(models[p.fold], v)
		}
	}
	return printScores(report, trials)
}
