package record

import (
	"context"
	"encoding/binary"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

const (
	patience = 30 * time.Second
	interval = 100 * time.Millisecond
	gopSize  = 10
)

// noon is when the tests' cameras start, unless they run in real time.
var noon = time.Date(2020, 5, 17, 12, 0, 0, 0, time.UTC)

func at(picture int) time.Time { return noon.Add(time.Duration(picture) * interval) }

func eventually(t testing.TB, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 20*time.Millisecond)
}

// pattern is a GOP of real H.264: the first of the fixture.
var pattern = sync.OnceValue(func() (gop []codec.AccessUnit) {
	names, _ := filepath.Glob("testdata/v1/disk/*/*/*.mp4")
	file, err := os.Open(names[0])
	for err == nil && len(gop) < gopSize {
		var entries []fragment.Entry
		entries, err = fragment.Read(file, codec.Format{Codec: codec.H264}, 0)
		for _, entry := range entries {
			if entry.Picture != nil {
				gop = append(gop, *entry.Picture)
			}
		}
	}
	_ = file.Close()
	return gop[:gopSize]
})

// picture is the pattern for ever, with the picture's number at its end, in a NAL unit that decoders skip.
func picture(number, padding int) codec.AccessUnit {
	unit := pattern()[number%gopSize]
	unit.DTS = time.Duration(number) * interval
	unit.PTS = unit.DTS
	const unspecified = 24
	unit.Data = slices.Concat(unit.Data, []byte{0, 0, 0, 1, unspecified}, slices.Repeat([]byte{'x'}, padding), []byte("#"+strconv.Itoa(number)))
	return unit
}

func numberOf(unit *codec.AccessUnit) int {
	number, _ := strconv.Atoi(string(unit.Data[strings.LastIndexByte(string(unit.Data), '#')+1:]))
	return number
}

// result has as many faces as its picture's GOP has a number, modulo five.
func result(number int) video.Result {
	found := video.Result{Frame: uint64(number), Width: 64, Height: 48, PTS: time.Duration(number) * interval}
	for track := range number / gopSize % 5 {
		found.Faces = append(found.Faces, facedetect.Face{Track: track + 1, Box: facedetect.Box{1, 2, 30, 40}, Score: 0.5})
	}
	return found
}

// silence is 20 ms of Opus.
func silence(pts time.Duration) codec.Sound {
	return codec.Sound{Data: binary.BigEndian.AppendUint16([]byte{0xf8}, 0xfffe), PTS: pts}
}

func numbers(from, to int) (all []int) {
	for number := from; number < to; number++ {
		all = append(all, number)
	}
	return all
}

// flaky is a storage node's disk, reached by messages, whose every request first passes a hook.
type flaky struct {
	path string
	disk.Remote
	mu   sync.Mutex
	hook func(context.Context, disk.Request, *disk.Reply) error
}

func (f *flaky) Do(ctx context.Context, request disk.Request) (disk.Reply, error) {
	reply, err := f.Remote.Do(ctx, request)
	f.mu.Lock()
	hook := f.hook
	f.mu.Unlock()
	if err == nil && hook != nil {
		err = hook(ctx, request, &reply)
	}
	return reply, err
}

// afterwards sets what happens between a request's work and its answer.
func (f *flaky) afterwards(hook func(context.Context, disk.Request, *disk.Reply) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hook = hook
}

type rig struct {
	*Recorder
	t     testing.TB
	dir   string
	disks map[string]*flaky
}

func newRig(t testing.TB, disks ...string) *rig { return openRig(t, t.TempDir(), disks...) }

func openRig(t testing.TB, dir string, disks ...string) *rig {
	recorder, err := Open(filepath.Join(dir, "index.db"))
	require.NoError(t, err)
	t.Cleanup(recorder.Close)
	r := &rig{Recorder: recorder, t: t, dir: dir, disks: map[string]*flaky{}}
	r.reach(disks...)
	return r
}

// reach puts exactly these disks within reach.
func (r *rig) reach(names ...string) {
	var stores []Store
	for _, name := range names {
		if r.disks[name] == nil {
			path := filepath.Join(r.dir, name)
			folder := disk.NewFolder(path)
			r.disks[name] = &flaky{path: path, Remote: func(ctx context.Context, message []byte) ([]byte, error) {
				return disk.Serve(ctx, folder, message), nil
			}}
		}
		stores = append(stores, Store{Node: name, Name: name, Disk: r.disks[name], Accepts: true})
	}
	r.use(stores...)
}

func (r *rig) use(stores ...Store) {
	r.SetStores(stores)
	eventually(r.t, func(t *assert.CollectT) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, s := range r.stores {
			assert.NoError(t, s.absence)
		}
	})
}

func feed(track *Track, from, to int) {
	for number := from; number < to; number++ {
		track.Picture(picture(number, 0), at(number))
		track.Result(result(number))
	}
}

// flush waits until all that a track has taken is on a disk.
func (r *rig) flush(track *Track) {
	r.t.Helper()
	r.wheel.Lock()
	track.seal()
	r.wheel.Unlock()
	signal(track.wake)
	eventually(r.t, func(t *assert.CollectT) {
		r.wheel.Lock()
		defer r.wheel.Unlock()
		assert.Zero(t, len(track.waiting))
	})
}

func (r *rig) finish(track *Track) {
	r.t.Helper()
	track.Close()
	eventually(r.t, func(t *assert.CollectT) { assert.False(t, slices.Contains(r.tracksOf(""), track)) })
}

func (r *rig) record(camera string, from, to int) {
	track := r.Start(camera)
	feed(track, from, to)
	r.finish(track)
}

func (r *rig) entries(what Range) (entries []fragment.Entry) {
	r.t.Helper()
	require.NoError(r.t, r.read(what.Camera, what.span(), func(error) error { return nil })(r.t.Context(), func(entry fragment.Entry) error {
		entries = append(entries, entry)
		return nil
	}))
	return entries
}

// played returns the numbers of a camera's pictures.
func (r *rig) played(camera string) (all []int) {
	r.t.Helper()
	for _, entry := range r.entries(Range{Camera: camera}) {
		if entry.Picture != nil {
			all = append(all, numberOf(entry.Picture))
		}
	}
	return all
}

// stretches returns a camera's as pairs of picture numbers.
func (r *rig) stretches(camera string) (pairs [][2]int) {
	timeline, err := r.Timeline(Range{camera, noon, at(1e5)}, 1)
	require.NoError(r.t, err)
	number := func(t time.Time) int { return int(math.Round(float64(t.Sub(noon)) / float64(interval))) }
	for _, stretch := range timeline.Stretches {
		pairs = append(pairs, [2]int{number(stretch.From), number(stretch.To)})
	}
	return pairs
}

func (r *rig) awaitProblem(kind Condition) {
	r.t.Helper()
	eventually(r.t, func(t *assert.CollectT) {
		problems := r.Status().Problems
		assert.True(t, slices.ContainsFunc(problems, func(p Problem) bool { return p.Kind == kind }), "no %s in %v", kind, problems)
	})
}

// awaitAgreement waits until the disks have exactly the files and sizes of the index, and returns their paths.
func (r *rig) awaitAgreement() (paths []string) {
	r.t.Helper()
	eventually(r.t, func(t *assert.CollectT) {
		indexed, found, total := map[string]int64{}, map[string]int64{}, int64(0)
		files, err := r.index.files("true")
		require.NoError(t, err)
		for _, f := range files {
			assert.Equal(t, whole, f.State)
			indexed[f.Name], total = f.Size, total+f.Size
		}
		paths = nil
		for _, d := range r.disks {
			require.NoError(t, fs.WalkDir(os.DirFS(d.path), ".", func(name string, entry fs.DirEntry, err error) error {
				if err != nil || filepath.Ext(name) != ".mp4" {
					return err
				}
				info, err := entry.Info()
				if err == nil {
					found[name], paths = info.Size(), append(paths, filepath.Join(d.path, name))
				}
				return err
			}))
		}
		assert.Equal(t, indexed, found)
		require.NoError(t, r.takeStock())
		for _, held := range r.Status().Cameras {
			total -= held.Bytes
		}
		assert.Zero(t, total, "the totals are those of the files")
	})
	return paths
}

// run returns the lines that FFmpeg or ffprobe prints, and fails if it has any complaint.
func run(t testing.TB, program string, args ...string) (lines []string) {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, append([]string{"-v", "error"}, args...)...)
	command.Stderr = &complaints
	out, err := command.Output()
	require.NoError(t, err, complaints.String())
	require.Empty(t, complaints.String())
	for line := range strings.Lines(string(out)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// decoded returns a checksum of each picture that FFmpeg shows of a file.
func decoded(t testing.TB, path string, filters ...string) (sums []string) {
	t.Helper()
	for _, line := range run(t, "ffmpeg", slices.Concat([]string{"-i", path}, filters, []string{"-an", "-fps_mode", "passthrough", "-f", "framecrc", "-"})...) {
		sums = append(sums, strings.Fields(line)[5])
	}
	return sums
}
