// Package scaffold starts a user's topology, and builds one as WebAssembly.
package scaffold

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mobilestorm/mobilestorm/assets"
)

const (
	module  = "github.com/mobilestorm/mobilestorm"
	starter = "pipeline/examples/starter/"

	sdkModFile   = "module " + module + "\n\ngo 1.26\n"
	usersModFile = "module topology\n\ngo 1.26\n\nrequire " + module + " v0.0.0\n\n" +
		"// This copy needs no network, and matches the mobilestorm that wrote it.\nreplace " + module + " => ./sdk\n"
)

// New writes a working topology into a folder that is empty or missing, and returns its name, which is the folder's.
func New(dir string) (name string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if err := requireEmpty(dir); err != nil {
		return "", err
	}
	name = filepath.Base(dir)
	files, err := filesFor(name)
	if err != nil {
		return "", err
	}
	for file, content := range files {
		target := filepath.Join(dir, filepath.FromSlash(file))
		//nolint:gosec // Source files, whose permissions the umask decides.
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, content, 0o666)); err != nil {
			return "", err
		}
	}
	return name, nil
}

// requireEmpty overlooks hidden files, such as .git. None of those is written.
func requireEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("%s already has %s in it; give a new or empty folder", dir, entry.Name())
		}
	}
	return err
}

func filesFor(name string) (map[string][]byte, error) {
	packed, err := assets.SDK()
	if err != nil {
		return nil, errors.New(`this program was built without the sources to copy; build it with "make build"`)
	}
	files := map[string][]byte{"go.mod": []byte(usersModFile), "sdk/go.mod": []byte(sdkModFile)}
	for archive := tar.NewReader(bytes.NewReader(packed)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		if file, isStarter := strings.CutPrefix(header.Name, starter); isStarter {
			files[file] = bytes.Replace(content, []byte(`"starter"`), []byte(strconv.Quote(name)), 1)
		} else {
			files[path.Join("sdk", header.Name)] = content
		}
	}
}
