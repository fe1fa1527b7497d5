// Package partial lets a remote transaction run the keyspace's own commands on
// keys of which it has fetched only a part.
//
// A command says what it needs of its keys, and a [Source] fetches that before
// the command runs. One that says nothing gets the whole keys, which is always
// right. A command that counts elements adds those that it cannot see.
package partial

import "github.com/cinnabar/cinnabar/zset"

// A Kind is what sort of thing a command needs.
type Kind uint8

// The kinds. Only with the first three may a command delete or replace a key.
const (
	Whole   Kind = iota
	Outline      // the type, the deadline and the length
	Sources      // the outline of the first key, and the whole of the others
	Names        // the fields or members in Names
	Bytes        // those from Start to Stop, which count from the end if negative
	Run          // the first Count of the elements in the range, or the last if Rev
	Total        // how many members are in the range
	Rank         // how many members come before Names[0], or after it if Rev
)

// A Need is what a command needs of each of its keys.
type Need struct {
	Kind        Kind
	Names       []string
	Start, Stop int
	Count       int
	Rev         bool

	// The range of a sorted set. With neither, it is all of the elements.
	Scores  *zset.Interval[float64]
	Members *zset.Interval[string]

	Stream StreamNeed // with Names
}

// A Source has the keys of a transaction.
type Source interface {
	// Fetch prepares keys for a command, or returns why it may not run.
	Fetch(keys []string, writing bool, need Need) error
	// Unseen returns what the command must add to the length, total or rank that
	// it finds in key.
	Unseen(key string) int
	// Publish sends a message if the transaction commits.
	Publish(channel, payload string) error
}

// Attach makes the commands of a *keyspace.Tx fetch from s, and returns a
// *keyspace.Commands on the same transaction whose commands do not. Package
// keyspace sets it.
var Attach func(tx any, s Source) (plain any)
