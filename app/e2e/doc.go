// Package e2e tests the built command as its users run it: real processes, FFmpeg, ZooKeeper and Chromium.
//
// The tests check what happens and the benchmarks how soon. Both need "make build" first.
package e2e
