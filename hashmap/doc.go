// Package hashmap provides a map with the operations of Redis's hashes. It has
// what Go's map lacks: uniform random picks, a scan that can be resumed after
// any changes, checked increments, and memory that is given back as it empties.
//
// # Caveats
//
// A [Map] has no lock. Any number of goroutines may read one at once, but a
// write must exclude every other call.
//
// Keys compare as in Go's map. A NaN equals nothing, so each Set of one adds an
// entry that no look-up finds, and an interface value must hold a comparable
// type. Unlike Go's map, an update keeps the key that is already there, so it
// never retains the caller's string.
package hashmap
