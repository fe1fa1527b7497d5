// Package keyspace is an in-process Redis: strings, bitmaps, hashes, lists,
// sets, sorted sets and geo indexes under string keys, with deadlines, type
// checks, transactions, blocking pops, a memory bound, snapshots and a log.
//
// # Basics
//
// [Open] returns a durable [DB], and [New] one that is in memory only. Any number
// of goroutines may share it. Its commands are the methods of [Commands], named
// after Redis's, and each is atomic.
// [DB.Update] makes several into one step that rolls back on an error.
//
// A plain method covers the common case, and a With method takes the options.
// A missing or expired key reads as an empty value and is no error, except in
// Rename and LSet. A key of another type gives [ErrWrongType]. A command that
// fails changes nothing, and its error matches a sentinel under [errors.Is].
//
// Keys and values are binary-safe strings. The DB copies what it keeps, and
// what it returns never changes afterwards. Index ranges are inclusive, count
// from the end when negative, and are clamped. In the costs, n is the size of
// the collection and m the number of elements passed or returned.
//
// # Caveats
//
// All the data must fit in memory, even in a durable DB.
//
// Deadlines follow the wall clock, in whole milliseconds. Tests control it with
// testing/synctest, by creating the DB inside the bubble.
package keyspace
