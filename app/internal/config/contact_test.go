package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestContact(t *testing.T) {
	dir := t.TempDir()
	_, err := ReadContact(dir)
	assert.ErrorContains(t, err, `is "mobilestorm serve" running?`)

	path := filepath.Join(dir, contactFile)
	require.NoError(t, os.WriteFile(path, []byte("{"), 0o644))
	_, err = ReadContact(dir)
	assert.ErrorContains(t, err, "damaged")

	want := Contact{URL: "http://127.0.0.1:8080", Token: "token", AuthorityPEM: []byte("authority")}
	require.NoError(t, WriteContact(dir, want))
	got, err := ReadContact(dir)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestDefaultDataDir(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("XDG_DATA_HOME", "/data")
	assert.Equal(t, "/data/mobilestorm", DefaultDataDir())
	t.Setenv("XDG_DATA_HOME", "")
	assert.Regexp(t, "^/home/me/.+/mobilestorm$", DefaultDataDir())
}
