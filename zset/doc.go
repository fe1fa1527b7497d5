// Package zset is a sorted set: distinct members, each with a score, kept in
// order of score and then of member. It gives the answers of Redis's Z commands.
//
//	var board zset.Set[string, float64]
//	board.Add("ana", 40)
//	board.IncrBy("mei", 55)
//	place, ok := board.RevRank("ana")
//	for name, score := range board.RevRange(0, 9) { ... }
//
// Members are strings or integers. Scores are floats, or integers that stay
// exact. Ranks count from zero, and a range of ranks is Redis's: inclusive,
// counted from the end when negative, and clamped. A range of scores or members
// is an [Interval], such as AtLeast(5.0) or Between("a", "m"). Costs are given
// for a set of n members and a result of k. Members of type string may take
// 48 GiB in all; well past that, adding one panics.
//
// # Writing during a walk
//
// An iterator reads the set when its loop runs, and the loop's body may write
// to the set. A loop that removes the member that it was given, or changes its
// score, meets every member once. After any write, a walk in order goes on from
// the score and member that it last yielded, so another member that moves across
// that place is missed or met again. A walk always ends: one by rank or member
// yields no more pairs than it first selected, and one by score no more than the
// set first held.
//
// # Concurrency
//
// A Set has no lock. Any number of goroutines may read one that none is writing.
package zset
