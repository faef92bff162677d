package store

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
)

const writerVariable = "STORE_TEST_WRITE_TO"

// TestEmbeddedSurvivesKill runs itself as a writer that names each entry once it is made, and kills that mid-stream.
func TestEmbeddedSurvivesKill(t *testing.T) {
	if dir := os.Getenv(writerVariable); dir != "" {
		s := embeddedOpener(dir).must(t)
		s.Hold("held", nil)
		for i := 0; ; i++ {
			create(t, s, fmt.Sprint(i))
			fmt.Println(i)
		}
	}
	dir := t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), writerVariable+"="+dir)
	output, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	var made []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if made = append(made, lines.Text()); len(made) == 20 {
			require.NoError(t, writer.Process.Kill())
		}
	}
	require.ErrorContains(t, writer.Wait(), "killed")

	found := now(embeddedOpener(dir).must(t)).Children("")
	assert.Subset(t, found, made)
	assert.NotContains(t, found, "held")
}

func TestEmbeddedFileIsPrivate(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, embeddedOpener(dir).must(t).Create(t.Context(), "camera", []byte("hunter2")))
	assert.NotContains(t, string(readStoreFile(t, dir)), "hunter2")
	info, err := os.Stat(filepath.Join(dir, diskFile))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestEmbeddedHasOneUser(t *testing.T) {
	t.Parallel()
	open := embeddedOpener(t.TempDir())
	open.must(t)
	_, err := open(secret)
	assert.ErrorContains(t, err, "another appliance is using it")
}

func TestEmbeddedRefusesAndLeavesUntouched(t *testing.T) {
	for message, edit := range map[string]func(*bbolt.Tx) error{
		"newer Mobile Storm: it has format 2": func(tx *bbolt.Tx) error {
			return tx.Bucket(rootBucket).Put(headerKey, []byte(newerHeader))
		},
		`the entry "b" is damaged`: func(tx *bbolt.Tx) error {
			entries := tx.Bucket(entriesBucket)
			return entries.Put([]byte("b"), entries.Get([]byte("a")))
		},
	} {
		t.Run(message, func(t *testing.T) {
			dir := t.TempDir()
			s := embeddedOpener(dir).must(t)
			create(t, s, "a", "b")
			require.NoError(t, s.(*embedded).disk.db.Update(edit))
			require.NoError(t, s.Close())
			before := readStoreFile(t, dir)

			_, err := OpenEmbedded(dir, secret)
			assert.ErrorContains(t, err, message)
			assert.Equal(t, before, readStoreFile(t, dir))
		})
	}
}

func readStoreFile(t *testing.T, dir string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, diskFile))
	require.NoError(t, err)
	return data
}
