// Package order has the comparison that package cmp lacks.
package order

// TrueFirst sorts true before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
