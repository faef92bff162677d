package disk

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADiskTouchesOnlyItsOwnRecordings(t *testing.T) {
	outside := t.TempDir()
	folder := NewFolder(filepath.Join(outside, "disk"))
	disk := Remote(func(ctx context.Context, message []byte) ([]byte, error) { return Serve(ctx, folder, message), nil })
	stat, err := disk.Do(t.Context(), Request{Op: Stat})
	require.NoError(t, err)
	do := func(op Op, name string, offset int64, data []byte) ([]byte, error) {
		reply, err := disk.Do(t.Context(), Request{Op: op, Disk: stat.ID, Name: name, Offset: offset, Data: data, Length: 4})
		return reply.Data, err
	}

	require.NoError(t, os.WriteFile(filepath.Join(outside, "holiday.mp4"), []byte("mine"), 0o600))
	for _, name := range []string{"../holiday.mp4", filepath.Join(outside, "holiday.mp4"), labelFile} {
		for _, op := range []Op{Read, Trim, Append} {
			_, err := do(op, name, 0, nil)
			require.Error(t, err, "%s %s", op, name)
		}
	}
	require.FileExists(t, filepath.Join(outside, "holiday.mp4"))

	long := append(bytes.Repeat([]byte{'x'}, 2*Piece), "end"...)
	_, err = do(Append, "a/b.mp4", 0, long)
	require.NoError(t, err)
	_, err = do(Append, "a/b.mp4", 5, long)
	require.ErrorContains(t, err, "should have 5")
	data, err := do(Read, "a/b.mp4", 2*Piece, nil)
	require.NoError(t, err)
	require.Equal(t, "end", string(data))

	_, err = disk.Do(t.Context(), Request{Op: Trim, Disk: "another", Name: "a/b.mp4"})
	require.ErrorIs(t, err, ErrMissing)
	_, err = do(Trim, "a/b.mp4", 0, nil)
	require.NoError(t, err)
	require.NoDirExists(t, filepath.Join(outside, "disk", "a"))
	_, err = do(Read, "a/b.mp4", 0, nil)
	require.ErrorIs(t, err, ErrNoFile)
}

func TestAFolderIsNotMadeWhereADriveShouldBe(t *testing.T) {
	_, err := NewFolder(filepath.Join(t.TempDir(), "drive", "recordings")).Do(t.Context(), Request{Op: Stat})
	require.ErrorIs(t, err, ErrMissing)
}
