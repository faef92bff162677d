package store

import (
	"fmt"
	"log/slog"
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

// canHold is checkWrite for Hold, which has no error to return.
func canHold(path string, data []byte) bool {
	err := checkWrite(path, data)
	if err != nil {
		slog.Error("cannot hold an entry", "path", path, "error", err)
	}
	return err == nil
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
