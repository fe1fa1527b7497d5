package project

import (
	"strconv"
	"testing"

	_ "github.com/cinnabar/cinnabar/keyspace" // which compiles its own copy of a string set's internals
	"github.com/cinnabar/cinnabar/set"
)

// Each package compiles its own copy of a generic function, and the linker keeps any one. If
// the copies disagree on what escapes, a caller's stack is corrupted when it moves.
func TestSamplingSurvivesAMoveOfTheStack(t *testing.T) {
	const n = 1000
	results := make(chan [2]int)
	go func() {
		var s set.Set[string]
		for i := range n {
			s.Add(strconv.Itoa(i))
		}
		drawn := 0
		for member := range s.Sample(n) {
			drawn += deepen(drawn)
			s.Remove(member)
		}
		results <- [2]int{drawn, s.Len()}
	}()
	if got := <-results; got != [2]int{n, 0} {
		t.Errorf("drew %d of %d, and left %d", got[0], n, got[1])
	}
}

// deepen returns 1 from so many calls down.
func deepen(calls int) int {
	var frame [64]int
	if frame[calls%len(frame)] = 1; calls == 0 {
		return 1
	}
	return frame[calls%len(frame)] * deepen(calls-1)
}
