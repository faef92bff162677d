// Package oddcameras has only tests: every fault of real cameras, over every protocol that brings video in.
package oddcameras
