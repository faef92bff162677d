// Package schedule decides which executor gets the next group of tuples, and which nodes should work at all.
//
// It joins MiscoRT's laxity and failure model to Re-Storm's packing. Nothing here reads a clock, takes a lock
// or does I/O, so the simulator drives the same code as the runtime and Nimbus.
//
// Work is counted in units: one is what a frame of the built-in sample takes. Speed is in units a second.
// Instants are durations on any one rising clock, and are never zero.
package schedule

import "time"

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
