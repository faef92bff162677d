package record

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
)

const victimVariable = "RECORD_UNTIL_KILLED"

var victims = []string{"door", "stage"}

// recordUntilKilled records in real time, and prints the number of each picture that it has taken.
func recordUntilKilled(dir string) {
	r, err := Open(filepath.Join(dir, "index.db"))
	if err != nil {
		log.Fatal(err)
	}
	r.SetStores([]Store{{Node: "disk", Disk: disk.NewFolder(filepath.Join(dir, "disk")), Accepts: true}})
	tracks := []*Track{r.Start(victims[0]), r.Start(victims[1])}
	for number := 0; ; number++ {
		for _, track := range tracks {
			track.Picture(picture(number, 200_000), at(number))
			track.Result(result(number))
		}
		fmt.Println(number)
		time.Sleep(interval)
	}
}

func TestAKillLosesTwoSecondsAtMostAndLeavesIndexAndFilesInAgreement(t *testing.T) {
	t.Parallel()
	for round := range 3 {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			victim := exec.CommandContext(t.Context(), os.Args[0])
			victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"="+dir), os.Stderr
			out, err := victim.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, victim.Start())
			taken := 0
			for lines, last := bufio.NewScanner(out), 22+rand.N(10); lines.Scan(); taken++ {
				if taken == last {
					time.AfterFunc(rand.N(interval), func() { _ = victim.Process.Kill() })
				}
			}
			require.ErrorContains(t, victim.Wait(), "killed")

			r := openRig(t, dir, "disk")
			paths, kept := r.awaitAgreement(), 0
			for _, camera := range victims {
				played := r.played(camera)
				t.Logf("%s lost %v", camera, time.Duration(taken-len(played))*interval)
				assert.Equal(t, numbers(0, len(played)), played)
				assert.LessOrEqual(t, time.Duration(taken-len(played))*interval, 2*time.Second)
				kept += len(played)
			}
			for _, path := range paths {
				kept -= len(decoded(t, path))
			}
			assert.Zero(t, kept, "FFmpeg shows what the index has")
		})
	}
}

func onAppend(do func(context.Context) error) func(context.Context, disk.Request, *disk.Reply) error {
	return func(ctx context.Context, request disk.Request, _ *disk.Reply) error {
		if request.Op != disk.Append {
			return nil
		}
		return do(ctx)
	}
}

func TestTheUnfinishedBucketsOfANodeThatDiesGoToAnother(t *testing.T) {
	t.Parallel()
	r := newRig(t, "first")
	track := r.Start("door")
	feed(track, 0, 15)
	r.flush(track)
	r.reach("first", "second")

	// It writes the bucket, and dies before it can say so.
	written := make(chan struct{})
	r.disks["first"].afterwards(onAppend(func(ctx context.Context) error {
		close(written)
		<-ctx.Done()
		return ctx.Err()
	}))
	feed(track, 15, 18)
	<-written
	r.reach("second")
	feed(track, 18, 30)
	r.finish(track)
	assert.Equal(t, numbers(10, 30), r.played("door"), "the other has the whole GOP")
	_, err := r.Export(Export{Range: Range{Camera: "door"}})
	require.ErrorIs(t, err, ErrAway)
	r.awaitProblem(Missing)

	r.disks["first"].afterwards(nil)
	r.reach("first", "second")
	assert.Equal(t, numbers(0, 30), r.played("door"))
	assert.Equal(t, [][2]int{{0, 30}}, r.stretches("door"))
	for _, path := range r.awaitAgreement() {
		assert.NotEmpty(t, decoded(t, path))
	}
}

func TestCamerasSpreadOverNodesThatAreAddedWhileTheyRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	var tracks []*Track
	for camera := range 4 {
		tracks = append(tracks, r.Start(strconv.Itoa(camera)))
		feed(tracks[camera], 0, 15)
		r.flush(tracks[camera])
	}
	r.reach("a", "b", "c", "d")
	for camera, track := range tracks {
		feed(track, 15, 30)
		r.flush(track)
		assert.Equal(t, numbers(0, 30), r.played(strconv.Itoa(camera)))
	}
	eventually(t, func(t *assert.CollectT) {
		disks := r.Status().Disks
		require.Len(t, disks, 4)
		for _, d := range disks {
			assert.Positive(t, d.Used)
			assert.Positive(t, d.Rate)
			assert.Positive(t, d.Free)
		}
	})
}

func TestADiskThatHangsCostsAGapAndNeverHoldsUpIngest(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	resume := make(chan struct{})
	r.disks["disk"].afterwards(onAppend(func(context.Context) error {
		<-resume
		return nil
	}))
	track := r.Start("door")
	feed(track, 0, 20)
	r.awaitProblem(Slow)

	// Other cameras take up the rest of the wheel.
	r.wheel.Lock()
	var others []*bucket
	for len(r.wheel.idle) > 1 {
		others = append(others, r.wheel.take("other"))
	}
	r.wheel.Unlock()
	track.Picture(picture(20, BucketSize), at(20))
	feed(track, 21, 35)
	r.awaitProblem(Dropping)
	states := map[BucketState]int{}
	for _, bucket := range r.Status().Buckets {
		states[bucket.State]++
	}
	assert.Equal(t, map[BucketState]int{Dumping: 1, Waiting: 1, Filling: len(others)}, states)

	close(resume)
	r.flush(track)
	feed(track, 35, 50)
	r.finish(track)
	assert.Equal(t, slices.Concat(numbers(0, 21), numbers(40, 50)), r.played("door"))
	assert.Equal(t, [][2]int{{0, 21}, {40, 50}}, r.stretches("door"))
}

func TestADiskThatIsFullMissingOrFailingIsReportedAndLosesNothingThatFitsTheWheel(t *testing.T) {
	t.Parallel()
	hooked := func(hook func(context.Context, disk.Request, *disk.Reply) error) func(*flaky) (mend func()) {
		return func(d *flaky) func() {
			d.afterwards(hook)
			return func() { d.afterwards(nil) }
		}
	}
	free := func(bytes int64) func(*flaky) func() {
		return hooked(func(_ context.Context, _ disk.Request, reply *disk.Reply) error {
			reply.Free = bytes
			return nil
		})
	}
	for _, c := range []struct {
		want   Condition
		damage func(*flaky) (mend func())
	}{
		{Full, free(Reserve)},
		{Full, hooked(onAppend(func(context.Context) error { return disk.ErrFull }))},
		{NearlyFull, free(Reserve + 100_000)},
		{Failed, hooked(onAppend(func(context.Context) error { return errors.New("input/output error") }))},
		{Missing, func(d *flaky) func() {
			require.NoError(t, os.Rename(d.path, d.path+".away"))
			return func() { require.NoError(t, os.Rename(d.path+".away", d.path), "nothing has taken its place") }
		}},
	} {
		t.Run(string(c.want), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "disk")
			track := r.Start("door")
			feed(track, 0, 15)
			r.flush(track)
			assert.Empty(t, r.Status().Problems)
			mend := c.damage(r.disks["disk"])
			feed(track, 15, 25)
			r.awaitProblem(c.want)
			feed(track, 25, 40)
			mend()
			r.finish(track)
			assert.Equal(t, numbers(0, 40), r.played("door"))
			r.awaitAgreement()
		})
	}
}
