package record

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

func (r *rig) delete(what Range) (pending int) {
	r.t.Helper()
	pending, err := r.Delete(r.t.Context(), what)
	require.NoError(r.t, err)
	return pending
}

// onDisk returns the numbers, below a limit, of the pictures whose bytes are in any file.
func (r *rig) onDisk(limit int) (found []int) {
	var all []byte
	for _, path := range r.awaitAgreement() {
		data, err := os.ReadFile(path)
		require.NoError(r.t, err)
		all = append(all, data...)
	}
	return slices.DeleteFunc(numbers(0, limit), func(number int) bool {
		mark := fmt.Sprintf("\x18#%d", number)
		return !bytes.Contains(all, append([]byte{byte(len(mark))}, mark...))
	})
}

func TestDeletingARangeTakesItsBytesAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	r.record("door", 0, 1300)
	r.delete(Range{"door", at(555), at(1215)})
	want := slices.Concat(numbers(0, 555), numbers(1220, 1300))
	assert.Equal(t, want, r.onDisk(1300))
	assert.Equal(t, want, r.played("door"))
	assert.Equal(t, [][2]int{{0, 555}, {1220, 1300}}, r.stretches("door"))
	for _, entry := range r.entries(Range{Camera: "door"}) {
		require.NotNil(t, entry.Result)
	}

	r.record("stage", 2000, 2010)
	r.delete(Range{Camera: "door"})
	assert.Equal(t, numbers(2000, 2010), r.onDisk(2010))
	r.delete(Range{})
	assert.Empty(t, r.awaitAgreement())
	assert.Empty(t, r.Status().Cameras)
}

func TestDeletionReachesTheWheelAndTheOpenFileAndRecordingGoesOn(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	track := r.Start("door")
	feed(track, 0, 25)
	r.flush(track)
	feed(track, 25, 35)
	r.delete(Range{Camera: "door", From: at(12)})
	feed(track, 35, 50)
	r.finish(track)
	assert.Equal(t, slices.Concat(numbers(0, 12), numbers(40, 50)), r.onDisk(50))
}

func TestDeletionReachesANodeThatWasAwayEvenAfterARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, "node")
	r.record("door", 0, 60)
	r.record("stage", 100, 110)
	r.awaitAgreement()
	r.reach()
	assert.Equal(t, 1, r.delete(Range{"door", at(10), at(20)}))
	assert.Equal(t, 1, r.delete(Range{"door", at(40), at(50)}))
	assert.Equal(t, 2, r.delete(Range{Camera: "stage"}))
	assert.Equal(t, 2, r.delete(Range{"stage", at(102), at(104)}))
	assert.Empty(t, r.stretches("stage"))
	r.Close()

	// It is no longer a storage node by then.
	disks := r.disks
	r = openRig(t, r.dir)
	r.disks = disks
	r.use(Store{Node: "node", Name: "node", Disk: disks["node"]})
	assert.Equal(t, slices.Concat(numbers(0, 10), numbers(20, 40), numbers(50, 60)), r.onDisk(110))

	id := r.Status().Disks[0].ID
	require.ErrorIs(t, r.Forget(id), ErrWithinReach)
	r.reach()
	require.NoError(t, r.Forget(id))
	require.ErrorIs(t, r.Forget(id), ErrUnknownDisk)
	assert.Empty(t, r.Status().Problems)
	assert.Empty(t, r.stretches("door"))
}

func TestRetentionTakesTheOldestFirstAndNoMoreThanItMust(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	const hour = int(time.Hour / interval)
	for i, camera := range []string{"door", "stage", "door", "stage"} {
		r.record(camera, i*hour, i*hour+10)
	}
	left := func(count int) {
		eventually(t, func(t *assert.CollectT) { assert.Len(t, r.awaitAgreement(), count) })
		require.NoError(t, r.expire())
		require.Len(t, r.awaitAgreement(), count)
	}
	left(4)
	require.NoError(t, r.SetRetention(Retention{MaxAge: time.Since(at(hour / 2))}))
	left(3)
	require.NoError(t, r.SetRetention(Retention{MaxBytes: r.Status().Disks[0].Used - 1}))
	left(2)
	assert.Equal(t, numbers(2*hour, 2*hour+10), r.played("door"))
	assert.Equal(t, numbers(3*hour, 3*hour+10), r.played("stage"))
}

func TestAFileThatIsDamagedOrRemovedByHandFailsAnExportAndIsSkippedInReplay(t *testing.T) {
	t.Parallel()
	r := newRig(t, "disk")
	for _, from := range []int{0, 100, 200} {
		r.record("door", from, from+10)
	}
	paths := r.awaitAgreement()
	require.NoError(t, os.Truncate(paths[0], 1000))
	require.NoError(t, os.Remove(paths[1]))
	write, err := r.Export(Export{Range: Range{Camera: "door"}, Style: render.Plain})
	require.NoError(t, err)
	require.ErrorIs(t, write(context.Background(), new(bytes.Buffer)), errDamaged)
	assert.Equal(t, numbers(200, 210), r.played("door"))
	assert.Equal(t, [][2]int{{0, 10}, {200, 210}}, r.stretches("door"))
}
