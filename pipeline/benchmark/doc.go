// Package benchmark measures what a tuple costs: in one process, between two, and through WebAssembly.
package benchmark
