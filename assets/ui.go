package assets

import (
	"embed"
	"io/fs"
)

// The pattern also matches this file, so the package compiles before the UI is built.
//
//go:embed ui*
var ui embed.FS

// UI returns the built pages and scripts of web/ui.
func UI() fs.FS {
	root, _ := fs.Sub(ui, "ui") // It fails only for a malformed name.
	return root
}
