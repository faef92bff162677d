// Package manual checks the README and docs against each other and against the code.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	project = os.DirFS("../..")

	code        = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	symptom     = regexp.MustCompile(`(?m)^\| [^|]*`)
	quotation   = regexp.MustCompile(`"([^"]+)"`)
)

func read(t *testing.T, name string) string {
	text, err := fs.ReadFile(project, name)
	require.NoError(t, err)
	return string(text)
}

func find(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[len(match)-1])
	}
	return found
}

func anchors(page string) []string {
	titles := find(heading, code.ReplaceAllString(page, ""))
	for i, title := range titles {
		titles[i] = strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	}
	return titles
}

func TestEveryLinkLeadsSomewhereAndTheReadmeListsEveryPage(t *testing.T) {
	pages, err := fs.Glob(project, "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	assert.Subset(t, find(link, read(t, "README.md")), pages)
	for _, page := range append(pages, "README.md") {
		for _, target := range find(link, code.ReplaceAllString(read(t, page), "")) {
			file, anchor, _ := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(page)
			}
			text, err := fs.ReadFile(project, path.Join(path.Dir(page), file))
			if assert.NoError(t, err, page) && anchor != "" {
				assert.Contains(t, anchors(string(text)), anchor, "%s links to %s", page, target)
			}
		}
	}
}

// sources is all of the code but its tests.
func sources(t *testing.T) string {
	var all strings.Builder
	require.NoError(t, fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			if slices.Contains([]string{".git", "node_modules", "dist"}, entry.Name()) {
				return fs.SkipDir
			}
		case slices.Contains([]string{".go", ".ts", ".tsx", ".sh"}, path.Ext(name)) && !strings.Contains(name, "test."):
			all.WriteString(read(t, name))
		}
		return nil
	}))
	return all.String()
}

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	all := sources(t)
	messages := find(quotation, strings.Join(find(symptom, read(t, "docs/troubleshooting.md")), "\n"))
	require.NotEmpty(t, messages)
	for _, message := range messages {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(message), "…", ".+")
		assert.True(t, regexp.MustCompile(pattern).MatchString(all), "nothing says %q", message)
	}
}
