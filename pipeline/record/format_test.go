package record

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

var fixture = flag.String("fixture", "", "write a fixture of the present formats into this new `folder`")

// encode returns two seconds of FFmpeg's test pattern, and a file that has the same pictures.
func encode(t *testing.T, format codec.Format, options string) (units []codec.AccessUnit, original string) {
	dir := t.TempDir()
	data, original := filepath.Join(dir, "data"), filepath.Join(dir, "original.nut")
	args := strings.Fields("-f lavfi -i testsrc2=size=64x48:rate=10:duration=2 -map 0 -g 10 -threads 1 " + options + " -f tee")
	rows := run(t, "ffmpeg", append(args, "[f=data]"+data+"|[f=nut]"+original+"|[f=framecrc]pipe:")...)
	stream, err := os.ReadFile(data)
	require.NoError(t, err)
	for _, row := range rows {
		column := func(i int) int {
			value, err := strconv.Atoi(strings.TrimSpace(strings.Split(row, ",")[i]))
			require.NoError(t, err)
			return value
		}
		unit := codec.AccessUnit{DTS: time.Duration(column(1)) * interval, PTS: time.Duration(column(2)) * interval, Data: stream[:column(4)]}
		if unit.Key = !strings.Contains(row, "F=0x"); unit.Key {
			unit.Format = &format
		}
		units, stream = append(units, unit), stream[column(4):]
	}
	return units, original
}

func TestFFmpegShowsEveryCodecUprightAndUnchanged(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format           codec.Format
		options, upright string
	}{
		{codec.Format{Codec: codec.H264}, "-c:v libx264 -bf 2 -x264-params b-adapt=0", "null"},
		{codec.Format{Codec: codec.H264, Orientation: codec.Orientation{QuarterTurns: 1}}, "-c:v libx264", "transpose=clock"},
		{codec.Format{Codec: codec.H264, Orientation: codec.Orientation{Mirror: true, QuarterTurns: 3}}, "-c:v libx264", "hflip,transpose=cclock"},
		{codec.Format{Codec: codec.H265}, "-c:v libx265 -x265-params log-level=none:open-gop=0", "null"},
		{codec.Format{Codec: codec.VP8}, "-c:v libvpx", "null"},
	} {
		t.Run(c.format.Codec+" "+c.upright, func(t *testing.T) {
			t.Parallel()
			units, original := encode(t, c.format, c.options)
			r := newRig(t, "disk")
			track := r.Start("Stage / left")
			for i, unit := range units {
				track.Picture(unit, noon.Add(unit.DTS))
				for pts := unit.DTS; pts < unit.DTS+interval; pts += 20 * time.Millisecond {
					track.Sound(silence(pts))
				}
				if track.Result(result(i)); i%7 == 3 {
					r.flush(track)
				}
			}
			r.finish(track)
			paths, want := r.awaitAgreement(), decoded(t, original, "-vf", c.upright)
			require.Len(t, paths, 1)
			require.Len(t, want, len(units))
			assert.Equal(t, want, decoded(t, paths[0]))
			assert.Equal(t, []string{c.format.Codec, "20", "opus", "100"},
				run(t, "ffprobe", "-count_frames", "-show_entries", "stream=codec_name,nb_read_frames:stream_side_data=", "-of", "default=nw=1:nk=1", paths[0]))

			assert.Equal(t, want, decoded(t, r.export(Range{Camera: "Stage / left"})))
		})
	}
}

func (r *rig) export(what Range) (path string) {
	write, err := r.Export(Export{Range: what, Style: render.Plain})
	require.NoError(r.t, err)
	var out bytes.Buffer
	require.NoError(r.t, write(r.t.Context(), &out))
	path = filepath.Join(r.t.TempDir(), "export.mp4")
	require.NoError(r.t, os.WriteFile(path, out.Bytes(), 0o600))
	return path
}

func TestWriteFixture(t *testing.T) {
	if *fixture == "" {
		t.Skip("-fixture names no folder")
	}
	require.NoError(t, os.Mkdir(*fixture, 0o755))
	units, _ := encode(t, codec.Format{Codec: codec.H264}, "-c:v libx264 -bf 0 -crf 40 -bsf:v filter_units=remove_types=6")
	r := openRig(t, *fixture, "disk")
	require.NoError(t, r.SetRetention(Retention{MaxBytes: 5e9}))
	track := r.Start("Stage")
	for i, unit := range units {
		track.Picture(unit, at(i))
		track.Sound(silence(unit.DTS))
		track.Result(result(i))
	}
	r.finish(track)
	r.awaitAgreement()
}

// Each folder of testdata was written by a released version, and is never changed.
func TestTheRecordingsOfEveryEarlierVersionOpen(t *testing.T) {
	t.Parallel()
	versions, err := filepath.Glob("testdata/v*")
	require.NoError(t, err)
	require.Len(t, versions, indexVersion)
	for _, version := range versions {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(version)))
		r := openRig(t, dir, "disk")
		paths := r.awaitAgreement()
		assert.Equal(t, Retention{MaxBytes: 5e9}, r.Status().Retention)
		timeline, err := r.Timeline(Range{"Stage", noon, at(30)}, 3)
		require.NoError(t, err)
		assert.Equal(t, Timeline{Stretches: []Stretch{{From: noon, To: at(20)}}, Faces: []int{0, 1, NotAnalysed}}, timeline)

		entries := r.entries(Range{Camera: "Stage", From: at(10)})
		require.Len(t, entries, 20)
		assert.True(t, entries[0].IsKey())
		assert.Equal(t, sinceEpoch(at(10)), entries[0].Time())
		assert.Equal(t, result(10).Faces, entries[0].Result.Faces)
		assert.Equal(t, silence(0).Data, entries[1].Sound.Data)
		want := decoded(t, paths[0])
		require.Len(t, want, 20)
		assert.Equal(t, want, decoded(t, r.export(Range{Camera: "Stage"})))

		r.record("Stage", 100, 110)
		assert.Equal(t, [][2]int{{0, 20}, {100, 110}}, r.stretches("Stage"))
	}
}

func TestWhatANewerVersionWroteIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	track := r.Start("door")
	defer track.Close()
	require.NoError(t, os.WriteFile(filepath.Join(r.disks["disk"].path, "disk.json"), []byte(`{"version":2,"id":"A"}`), 0o600))
	r.awaitProblem(Missing)
	assert.Contains(t, r.Status().Problems[0].Message, "newer Mobile Storm")

	require.NoError(t, r.index.exec("PRAGMA user_version = 99"))
	_, err := Open(filepath.Join(r.dir, "index.db"))
	require.ErrorContains(t, err, "newer Mobile Storm")

	_, err = fragment.Read(strings.NewReader("\x00\x00\x00\x19uuidmobilestorm.face\x02"), codec.Format{}, 0)
	require.ErrorContains(t, err, "newer Mobile Storm")
}

func FuzzAFileOfAnyBytesIsReadOrRefused(f *testing.F) {
	names, _ := filepath.Glob("testdata/v1/disk/*/*/*.mp4")
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for file, err := bytes.NewReader(data), error(nil); err == nil; {
			var entries []fragment.Entry
			entries, err = fragment.Read(file, codec.Format{Codec: codec.H264}, 0)
			assert.NotContains(t, entries, fragment.Entry{})
		}
	})
}
