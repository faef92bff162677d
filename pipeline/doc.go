// Package pipeline is Mobile Storm's programming model and the runtime that executes it.
//
// A [Topology] is a graph of spouts, which emit tuples, and bolts, which process them. A [Worker] runs
// the tasks that an [Assignment] gives it. One worker is a topology's home: it runs the spouts, learns the
// fate of every tuple, and relays between the others, which are connected to it alone.
//
// Delivery is at least once. Whatever a bolt emits is anchored to the spout tuple or group that caused it.
// The spout is told Ack when that whole tree has been processed, and Fail when any of it may have been lost.
//
// Flow control is end to end: a spout is not asked for more while its trees hold [Topology.MaxPending]
// tuples or 64 MiB. No task ever waits for another, so a topology cannot deadlock however it is placed.
package pipeline
