// Package set provides an unordered set with the operations of Redis's sets:
// membership, uniform random picks, a resumable scan, and the union,
// intersection and difference of any number of sets.
//
// A set grows and shrinks in small steps, so no write pauses to rebuild it,
// and it gives memory back as it empties.
//
// Each operation on several sets has three forms. [Inter] builds a new set,
// [InterCount] only counts, and [InterSeq] yields the members one by one; so
// too for [Union] and [Diff]. None changes its operands, and a nil operand
// counts as empty.
//
// # Caveats
//
// A [Set] has no lock. Any number of goroutines may read one at once, but a
// write must exclude every other call.
//
// When a set of type string passes 4,096 members, and a sample of them averages 64
// bytes or less, it starts to copy its members into shared arrays. One that it returns
// keeps up to 16 KiB of those alive, so use [strings.Clone] if it will outlive most others.
// Such a set holds up to 64 GiB of text, and panics past that.
//
// Members compare as the keys of Go's map do. A NaN equals nothing, so each
// Add of one adds a member that no look-up finds, and an interface value must
// hold a comparable type.
package set
