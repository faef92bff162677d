package assets

import "embed"

// The pattern also matches this file, so the package compiles before make has run.
//
//go:embed sdk*
var sdk embed.FS

// SDK returns a tar archive of the sources that a user's topology is built with, by their paths in this module.
func SDK() ([]byte, error) { return sdk.ReadFile("sdk.tar") }
