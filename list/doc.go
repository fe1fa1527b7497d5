// Package list provides a double-ended queue with the operations of Redis's
// lists. Pushing and popping at either end and reading by index take constant
// time.
//
// Indexes are Redis's: 0 is the first element and -1 the last. A range
// includes both of its ends and is clamped to the list.
//
// A list holds memory in proportion to its length, and gives it back as it
// empties. A long list grows and shrinks a block at a time, so no push or pop
// copies more than a few thousand elements.
//
// # Caveats
//
// A [List] has no lock. Any number of goroutines may read one at once, but a
// write must exclude every other call.
//
// A walk goes by index, over the indexes that the list has when the walk
// starts. The loop body may change the list: the walk then yields whatever is
// at each remaining index, so it can skip or repeat elements that have moved,
// and it ends at the first index that is gone.
package list
