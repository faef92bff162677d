// Package config reads the configuration file, and keeps the files by which commands find a running appliance.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
)

const (
	contactFile   = "contact.json"
	authorityFile = "ca.pem"
)

// DefaultDataDir is where an appliance keeps its state unless --data says otherwise.
// For a user with no home folder it lies in the working directory.
func DefaultDataDir() string {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "mobilestorm")
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return "mobilestorm-data"
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "mobilestorm")
	default:
		return filepath.Join(home, ".local", "share", "mobilestorm")
	}
}

// Contact is how a command on the same machine reaches an appliance.
type Contact struct {
	URL string `json:"url"`
	// Token is the operator's.
	Token        string `json:"token"`
	AuthorityPEM []byte `json:"-"`
}

// WriteContact leaves c in dir, readable by this user alone.
func WriteContact(dir string, c Contact) error {
	data, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// The authority goes first, so that whoever finds the contact finds both.
	if err := secretfile.Save(filepath.Join(dir, authorityFile), c.AuthorityPEM); err != nil {
		return err
	}
	return secretfile.Save(filepath.Join(dir, contactFile), append(data, '\n'))
}

// ReadContact returns what the appliance that last used dir left there.
func ReadContact(dir string) (Contact, error) {
	path := filepath.Join(dir, contactFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Contact{}, fmt.Errorf(`found no appliance in %s: is "mobilestorm serve" running? Give its folder with --data, or its address with --server`, dir)
	}
	if err != nil {
		return Contact{}, fmt.Errorf(`%w; run this as the user that runs "mobilestorm serve"`, err)
	}
	var c Contact
	if json.Unmarshal(data, &c) != nil || c.URL == "" {
		return Contact{}, fmt.Errorf(`%s is damaged; restart "mobilestorm serve" to write it again`, path)
	}
	c.AuthorityPEM, err = os.ReadFile(filepath.Join(dir, authorityFile))
	return c, err
}
