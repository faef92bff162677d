// Package secretfile keeps keys and tokens in files that only their owner can read.
package secretfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Save replaces a file, wholly or not at all. renameio.WriteFile would keep an existing file's wider permissions.
func Save(path string, secret []byte) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It has nothing to do once the file is in place.
	if _, err := file.Write(secret); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Load reads a file, or saves and returns a new secret if there is none.
func Load(path string, create func() ([]byte, error)) ([]byte, error) {
	secret, err := os.ReadFile(path) //nolint:gosec // The path is in the user's own data folder.
	if !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	if secret, err = create(); err != nil {
		return nil, err
	}
	return secret, Save(path, secret)
}
