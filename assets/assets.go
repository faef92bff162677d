// Package assets holds the files that make builds into the program: the models, the demo and the UI.
package assets

import "bytes"

// These are set by embed.go, which make copies from embed.go.in once the files exist.
// Until then they are empty, and the package still compiles.
var detector, mesh, demo, sample []byte

// Detector returns the face detector's name, "YuNet" or "BlazeFace", and its model file, which
// must not be changed. Both are empty in a build that make did not prepare.
func Detector() (name string, data []byte) {
	const tfliteMark, tfliteMarkOffset = "TFL3", 4
	switch {
	case len(detector) < tfliteMarkOffset:
		return "", nil
	case bytes.HasPrefix(detector[tfliteMarkOffset:], []byte(tfliteMark)):
		return "BlazeFace", detector
	default:
		return "YuNet", detector
	}
}

// Mesh returns the face mesh's model file, which must not be changed.
func Mesh() []byte { return mesh }

// Demo returns an MP4 of three faces that loops without a jump: 8 s of H.264 at 720p and 30 frames
// a second, in GOPs of 1 s. It must not be changed, and is empty in a build that make did not prepare.
func Demo() []byte { return demo }
