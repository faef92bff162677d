package record

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
)

const (
	benchmarkCameras = 16
	// pictureSize is that of a 16 Mbit/s camera at 30 frames a second.
	pictureSize = 64 << 10
)

// noise is a GOP whose bytes are as random as a camera's.
func noise() (gop []codec.AccessUnit) {
	for number := range 30 {
		unit := picture(min(number, 1), pictureSize)
		_, _ = rand.Read(unit.Data[len(unit.Data)-pictureSize:])
		gop = append(gop, unit)
	}
	return gop
}

// flood has cameras send so many bytes in all, as fast as the wheel takes them, and returns the bytes a second that reached a disk.
func (r *rig) flood(total int) float64 {
	gop, began := noise(), time.Now()
	var cameras sync.WaitGroup
	for camera := range benchmarkCameras {
		track := r.Start(strconv.Itoa(camera))
		backlog := func() int {
			r.wheel.Lock()
			defer r.wheel.Unlock()
			return len(track.waiting)
		}
		cameras.Go(func() {
			for number := range total / benchmarkCameras / pictureSize {
				for backlog() > 1 {
					time.Sleep(5 * time.Millisecond)
				}
				unit, found := gop[number%len(gop)], result(20)
				unit.DTS = time.Duration(number) * time.Second / 30
				unit.PTS, found.PTS = unit.DTS, unit.DTS
				track.Picture(unit, noon.Add(unit.DTS))
				track.Result(found)
			}
			track.Close()
		})
	}
	cameras.Wait()
	r.dumping.Wait()
	elapsed := time.Since(began)
	require.NoError(r.t, r.takeStock())
	var stored int64
	for _, held := range r.Status().Cameras {
		stored += held.Bytes
	}
	require.GreaterOrEqual(r.t, stored, int64(total), "nothing was dropped")
	return float64(total) / elapsed.Seconds()
}

// plainWrite returns the bytes a second of one file that is written in order, and synced after each bucket's worth.
func plainWrite(b *testing.B, total int) float64 {
	data := make([]byte, BucketSize)
	_, _ = rand.Read(data)
	began := time.Now()
	file, err := os.Create(filepath.Join(b.TempDir(), "plain"))
	require.NoError(b, err)
	for range total / BucketSize {
		_, err := file.Write(data)
		require.NoError(b, err)
		require.NoError(b, file.Sync())
	}
	require.NoError(b, file.Close())
	elapsed := time.Since(began)
	require.NoError(b, os.Remove(file.Name()))
	return float64(total) / elapsed.Seconds()
}

// The two take turns, and each removes its files, since a virtual machine is slower on memory and blocks that it has not used before.
func BenchmarkAgainstAPlainWrite(b *testing.B) {
	const total = 1 << 30
	record := func() float64 {
		r := newRig(b)
		r.use(Store{Disk: disk.NewFolder(filepath.Join(r.dir, "disk")), Accepts: true})
		rate := r.flood(total)
		r.Close()
		require.NoError(b, os.RemoveAll(r.dir))
		return rate
	}
	record()
	var plain, recorded []float64
	for b.Loop() {
		plain, recorded = append(plain, plainWrite(b, total)), append(recorded, record())
	}
	b.Logf("bytes a second: plain %.2e, recorder %.2e", plain, recorded)
	median := func(rates []float64) float64 { return slices.Sorted(slices.Values(rates))[len(rates)/2] }
	b.ReportMetric(median(plain)/1e6, "plain-MB/s")
	b.ReportMetric(median(recorded)/1e6, "recorder-MB/s")
	b.ReportMetric(100*median(recorded)/median(plain), "%-of-plain")
}

func BenchmarkFourStorageNodesAgainstOne(b *testing.B) {
	const bytesPerSecond, seconds = 20e6, 6
	rate := func(nodes ...string) float64 {
		r := newRig(b, nodes...)
		for _, d := range r.disks {
			var mu sync.Mutex
			var freeAt time.Time
			d.afterwards(func(_ context.Context, request disk.Request, _ *disk.Reply) error {
				mu.Lock()
				if now := time.Now(); freeAt.Before(now) {
					freeAt = now
				}
				freeAt = freeAt.Add(time.Duration(float64(len(request.Data)) / bytesPerSecond * float64(time.Second)))
				wait := time.Until(freeAt)
				mu.Unlock()
				time.Sleep(wait)
				return nil
			})
		}
		return r.flood(len(nodes) * bytesPerSecond * seconds >> 20 << 20)
	}
	var one, four float64
	for b.Loop() {
		one, four = one+rate("a"), four+rate("a", "b", "c", "d")
	}
	b.ReportMetric(one/1e6/float64(b.N), "one-MB/s")
	b.ReportMetric(four/1e6/float64(b.N), "four-MB/s")
	b.ReportMetric(four/one, "times")
}

// The index has three days of 16 cameras. Each of its rows stands for the same real minute of 16 Mbit/s.
func BenchmarkThreeDays(b *testing.B) {
	const minutes = 3 * 24 * 60
	r := newRig(b, "disk")
	r.flood(benchmarkCameras * 30 * 60 * pictureSize)
	r.awaitAgreement()
	require.NoError(b, r.index.exec(`
		WITH RECURSIVE later(by) AS (SELECT ?1 UNION ALL SELECT by + ?1 FROM later WHERE by < ?2)
		INSERT INTO files SELECT NULL, camera, disk, name, state, since + by, until + by, size, contents FROM later, (SELECT * FROM files)`,
		time.Minute, (minutes-1)*time.Minute))

	b.Run("seek", func(b *testing.B) {
		var slowest time.Duration
		for turn := 0; b.Loop(); turn++ {
			began, from := time.Now(), noon.Add(time.Duration(turn*7919%(60*minutes))*time.Second+900*time.Millisecond)
			what := Range{Camera: strconv.Itoa(turn % benchmarkCameras), From: from}
			require.NoError(b, r.read(what.Camera, what.span(), nil)(b.Context(), func(entry fragment.Entry) error {
				if entry.Picture.Discard {
					return nil
				}
				require.NotNil(b, entry.Result)
				require.WithinDuration(b, from, epoch.Add(entry.Time()), interval)
				return errEnough
			}))
			slowest = max(slowest, time.Since(began))
		}
		b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
	})
	b.Run("timeline", func(b *testing.B) {
		for b.Loop() {
			timeline, err := r.Timeline(Range{"7", noon, noon.Add(minutes * time.Minute)}, 600)
			require.NoError(b, err)
			require.NotContains(b, timeline.Faces, NotAnalysed)
		}
	})
	b.Run("upkeep", func(b *testing.B) {
		require.NoError(b, r.SetRetention(Retention{MaxAge: 100 * 365 * 24 * time.Hour, MaxBytes: 1 << 60}))
		for b.Loop() {
			require.NoError(b, r.expire())
			require.NoError(b, r.takeStock())
		}
	})
}
