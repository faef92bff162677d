package store

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// checkWrite refuses what neither kind of store takes.
func checkWrite(path string, data []byte) error {
	if len(path) > MaxPathSize || !utf8.ValidString(path) || slices.Contains(strings.Split(path, "/"), "") {
		return fmt.Errorf("%w: it needs UTF-8 names that are not empty, and at most %d bytes", ErrBadPath, MaxPathSize)
	}
	if len(data) > MaxDataSize {
		return fmt.Errorf("%w: %d bytes, of at most %d", ErrTooLarge, len(data), MaxDataSize)
	}
	return nil
}

func split(path string) (parent, name string) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], path[slash+1:]
}

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "/" + name
}
