// Package layout checks that imports run the way docs/architecture.md says.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/mobilestorm/mobilestorm/"

// layers says what each part may import of the module, besides internal. The first that matches counts.
var layers = []struct {
	part    string
	imports []string
}{
	{"internal/...", nil},
	{"codec/...", []string{"codec/..."}},
	{"assets/...", []string{"codec"}},
	{"facedetect/...", []string{"facedetect/...", "codec"}},
	{"pipeline/schedule", nil},
	{"pipeline", []string{"pipeline/schedule"}},
	{"pipeline/...", []string{"pipeline/...", "codec/...", "facedetect/..."}},
	{"node/browser/...", []string{"node/...", "pipeline/...", "codec/...", "facedetect/..."}},
	{"node/...", []string{"node/...", "pipeline"}},
	{"nimbus/store/...", []string{"nimbus/store/..."}},
	{"nimbus", []string{"nimbus/store", "node/trust", "pipeline", "pipeline/schedule"}},
	{"web/...", []string{"web/...", "codec/...", "pipeline", "pipeline/record/audience"}},
	{"app/...", []string{"app/...", "assets/...", "codec/...", "facedetect/...", "nimbus/...", "node/...", "pipeline/...", "web/..."}},
}

var (
	cgo          = []string{"C", "github.com/asticode/go-astiav/...", "gocv.io/..."}
	native       = []string{"codec/ffmpeg/...", "facedetect/opencv/..."}
	linksNatives = []string{"app/internal/cli", "app/fit-attributes"}
)

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		tree, isTree := strings.CutSuffix(pattern, "/...")
		return name == tree || isTree && strings.HasPrefix(name, tree+"/")
	})
}

func allowed(importer, imported string) bool {
	own, isOwn := strings.CutPrefix(imported, module)
	switch {
	case !isOwn:
		return !matches(imported, cgo...) || matches(importer, native...)
	case matches(own, native...):
		return matches(importer, linksNatives...) || matches(importer, native...)
	}
	for _, layer := range layers {
		if matches(importer, layer.part) {
			return matches(own, "internal/...") || matches(own, layer.imports...)
		}
	}
	return false
}

// The files are parsed, not built, so those of every platform count.
func TestImportsRunOneWay(t *testing.T) {
	root, checked := os.DirFS("../.."), 0
	require.NoError(t, fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata", "dist"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, file)
		require.NoError(t, err)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range parsed.Imports {
			checked++
			assert.True(t, allowed(path.Dir(file), strings.Trim(spec.Path.Value, `"`)), "%s may not import %s", file, spec.Path.Value)
		}
		return nil
	}))
	require.Positive(t, checked)
}

func TestTheRulesRefuse(t *testing.T) {
	for importer, imported := range map[string]string{
		"pipeline":               module + "codec",
		"pipeline/video":         module + "nimbus/store",
		"codec/rtsp":             module + "codec/ffmpeg",
		"app/internal/appliance": module + "facedetect/opencv",
		"facedetect":             "C",
		"pipeline/render":        "gocv.io/x/gocv",
		"elsewhere":              module + "codec",
	} {
		assert.False(t, allowed(importer, imported), "%s imports %s", importer, imported)
	}
}
