package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// Module returns the WebAssembly for a path: a Go package's folder, which it builds, or a module that is built already.
// The compiler's messages go to messages.
func Module(ctx context.Context, path string, messages io.Writer) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, fmt.Errorf("%w; give the folder of a Go package, or a .wasm file", err)
	case info.IsDir():
		return build(ctx, path, messages)
	case filepath.Ext(path) == ".go":
		return nil, fmt.Errorf("give the package's folder, %s, and not one of its files", filepath.Dir(path))
	default:
		return os.ReadFile(path) //nolint:gosec // The user named it.
	}
}

func build(ctx context.Context, dir string, messages io.Writer) ([]byte, error) {
	compiler, err := findGo()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "mobilestorm-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // The system clears what is left.
	output := filepath.Join(scratch, "module.wasm")
	//nolint:gosec // The user asked for this package to be built.
	command := exec.CommandContext(ctx, compiler, "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", output, ".")
	command.Dir, command.Stdout, command.Stderr = dir, messages, messages
	command.Env = append(command.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf(`%s does not build as WebAssembly (%w); it must be a main package, such as "mobilestorm topology new" writes`, dir, err)
	}
	return os.ReadFile(output) //nolint:gosec // It was made just now.
}

// findGo also looks where make installs Go on a machine that has none.
func findGo() (string, error) {
	home, _ := os.UserHomeDir() // Without one, only PATH counts.
	cache := cmp.Or(os.Getenv("MOBILESTORM_CACHE"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "mobilestorm"))
	for _, candidate := range []string{"go", filepath.Join(cache, "go", "bin", "go")} {
		if found, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(found) {
			return found, nil
		}
	}
	return "", errors.New("building a topology needs Go 1.26 or later, and there is none on PATH; install it from go.dev/dl, or submit a .wasm file that was built elsewhere")
}
