// Package secretfile keeps keys and tokens in files that only their owner can read.
package secretfile

import (
	"errors"
	"io/fs"
	"os"

	"github.com/google/renameio/v2"
)

// Save replaces a file, wholly or not at all.
func Save(path string, secret []byte) error {
	return renameio.WriteFile(path, secret, 0o600, renameio.IgnoreUmask())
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
