package video

import (
	"sync"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Engine is what a worker decodes and detects with.
type Engine struct {
	NewDecoder func(codec.Format) (codec.Decoder, error)
	// NewFinder is called once for each executor that gets work. All its cameras share the finder.
	NewFinder func() (Finder, error)

	mu      sync.Mutex
	finders map[int]Finder
}

// Finder finds faces for one executor.
type Finder interface {
	// Begin starts on the frames of one GOP.
	Begin(facedetect.Settings) Search
	Close()
}

// Search is a [Finder] at work on one GOP. It gives one result for each frame, in order and possibly late.
type Search = attributes.Search

// Models are the networks that every node runs.
type Models struct {
	Detector facedetect.Model
	// Mesh is the face mesh's file.
	Mesh []byte
}

// NewFinder returns the [Finder] that runs the models.
func NewFinder(models Models, load facedetect.Loader) (Finder, error) {
	detector, err := facedetect.New(models.Detector, load)
	return modelFinder{detector, attributes.NewReader(models.Mesh, load)}, err
}

type modelFinder struct {
	detector *facedetect.Detector
	reader   *attributes.Reader
}

func (f modelFinder) Begin(settings facedetect.Settings) Search {
	search := f.begin(settings)
	if !settings.Attributes {
		return search
	}
	return f.reader.Begin(settings, search)
}

func (f modelFinder) Close() {
	f.detector.Close()
	f.reader.Close()
}

// Bolts returns the code of the components that run on executors.
func (e *Engine) Bolts() map[string]pipeline.BoltFactory {
	return map[string]pipeline.BoltFactory{
		Decoder: func(pipeline.Task) (pipeline.Bolt, error) {
			return pipeline.PerGroup(func() pipeline.GroupBolt { return &decoding{newDecoder: e.NewDecoder} }), nil
		},
		FaceDetector: func(task pipeline.Task) (pipeline.Bolt, error) {
			finder, err := e.finder(task.Slot.Executor)
			return pipeline.PerGroup(func() pipeline.GroupBolt { return &detecting{finder: finder} }), err
		},
	}
}

func (e *Engine) finder(executor int) (Finder, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.finders[executor] == nil {
		finder, err := e.NewFinder()
		if err != nil {
			return nil, err
		}
		if e.finders == nil {
			e.finders = map[int]Finder{}
		}
		e.finders[executor] = finder
	}
	return e.finders[executor], nil
}

// Close lets go of the finders. The worker must be closed first.
func (e *Engine) Close() {
	for _, finder := range e.finders {
		finder.Close()
	}
	clear(e.finders)
}
