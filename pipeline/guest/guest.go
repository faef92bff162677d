// Package guest makes a program of a topology.
//
//	func main() { guest.Main(WordCount()) }
//
// "mobilestorm topology submit" builds that program as WebAssembly and runs it on a cluster.
// "go run" runs it in one process, and prints its outputs.
package guest
