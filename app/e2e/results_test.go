package e2e

import (
	"encoding/json"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

// result is a line as its users read it.
type result struct {
	Frame, Width, Height int
	Time                 float64
	Faces                []struct {
		Track int
		Box   scene.Box
	}
	Node      string
	LatencyMS float64 `json:"latency_ms"`
	Skipped   bool

	received time.Time
}

func readResults(lines io.Reader, each func(result)) {
	for decoder := json.NewDecoder(lines); ; {
		var line result
		if decoder.Decode(&line) != nil {
			return
		}
		line.received = time.Now()
		each(line)
	}
}

// follower gathers a camera's results as they come.
type follower struct {
	tb      testing.TB
	mu      sync.Mutex
	results []result
}

func (a *appliance) follow(camera string) *follower {
	a.tb.Helper()
	lines, err := a.Results(a.tb.Context(), camera)
	require.NoError(a.tb, err)
	a.tb.Cleanup(func() { _ = lines.Close() })
	f := &follower{tb: a.tb}
	go readResults(lines, func(line result) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.results = append(f.results, line)
	})
	return f
}

func (f *follower) all() []result {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.results)
}

// more waits for this many further results, and returns them.
func (f *follower) more(count int) []result {
	f.tb.Helper()
	before := len(f.all())
	waitFor(f.tb, "more results", func() bool { return len(f.all()) >= before+count })
	return f.all()[before:][:count]
}

// waitForNode waits for a further result from the node.
func (f *follower) waitForNode(name string) {
	f.tb.Helper()
	before := len(f.all())
	waitFor(f.tb, "a result from "+name, func() bool { return slices.Contains(nodesOf(f.all()[before:]), name) })
}

// requireWhole requires every frame of the clip so far, once, in order and analysed.
func (f *follower) requireWhole(clip scene.Clip) {
	f.tb.Helper()
	results := f.all()
	require.NotEmpty(f.tb, results)
	for i, line := range results {
		require.Equal(f.tb, results[0].Frame+i, line.Frame)
		require.False(f.tb, line.Skipped, "frame %d was skipped", line.Frame)
		// A frame that was lost before it was numbered would show as a step in time.
		require.InDelta(f.tb, float64(line.Frame)/float64(clip.FPS), line.Time, 0.01, "the time of frame %d", line.Frame)
	}
	// A camera that is pulled may be joined at any of the clip's keyframes.
	best := 0.0
	for first := 0; first < clip.Frames(); first += clip.FPS {
		best = max(best, shareFound(clip, results, first))
	}
	require.GreaterOrEqual(f.tb, best, 0.95, "the share of faces found")
}

// shareFound is the share of the clip's faces that the results have in their place,
// if frame 0 was the clip's frame first.
func shareFound(clip scene.Clip, results []result, first int) float64 {
	found, faces := 0, 0
	for _, line := range results {
		for _, want := range clip.Boxes(first + line.Frame) {
			faces++
			for _, face := range line.Faces {
				if want.IoU(face.Box) >= 0.5 {
					found++
					break
				}
			}
		}
	}
	return float64(found) / float64(faces)
}

func nodesOf(results []result) (nodes []string) {
	for _, line := range results {
		if line.Node != "" && !slices.Contains(nodes, line.Node) {
			nodes = append(nodes, line.Node)
		}
	}
	slices.Sort(nodes)
	return nodes
}

func longestPause(results []result) (longest time.Duration) {
	for i := 1; i < len(results); i++ {
		longest = max(longest, results[i].received.Sub(results[i-1].received))
	}
	return longest
}
