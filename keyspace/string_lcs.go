package keyspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/lcs"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// maxLCSCells is where a server with default settings stops, too.
const maxLCSCells = 1 << 27

// fewMatches is how many pieces of a subsequence are kept on the stack.
const fewMatches = 16

// lcsOperands returns the two strings, so that they are compared outside any lock.
func (c *Commands) lcsOperands(a, b string) ([2]string, error) {
	return readKeys(c, []string{a, b}, func(op *engine.Op) (texts [2]string, err error) {
		operands, err := appendStrings(make([]value.String, 0, 2), op, []string{a, b})
		if err != nil {
			return texts, err
		}
		if n, m := int64(operands[0].Len()), int64(operands[1].Len()); (n+1)*(m+1) > maxLCSCells {
			return texts, badArgument(a, fmt.Errorf("strings of %d and %d bytes are %w for LCS: the product must be under 2^27", n, m, ErrOutOfRange))
		}
		return [2]string{operands[0].Text(), operands[1].Text()}, nil
	})
}

// LCS returns a longest common subsequence of the bytes of the strings at keys a
// and b. Their lengths, each plus one, may multiply to at most 2^27, which is
// 11 KiB each. Longer ones are [ErrOutOfRange].
//
// Cost: O(n × m) for the two lengths, 64 at a time. Redis: LCS.
func (c *Commands) LCS(a, b string) (string, error) {
	texts, err := c.lcsOperands(a, b)
	pieces, length := lcs.AppendMatches(make([]lcs.Match, 0, fewMatches), texts[0], texts[1])
	var common strings.Builder
	common.Grow(length)
	for _, m := range slices.Backward(pieces) {
		common.WriteString(texts[0][m.A : m.A+m.N])
	}
	return common.String(), err
}

// LCSLen returns the length of [Commands.LCS].
//
// Cost: as LCS. Redis: LCS with LEN.
func (c *Commands) LCSLen(a, b string) (int, error) {
	texts, err := c.lcsOperands(a, b)
	return lcs.Len(texts[0], texts[1]), err
}

// LCSMatch is Len bytes that are at offset A of one string and B of the other.
type LCSMatch struct {
	A, B, Len int
}

// LCSIdx returns the pieces of [Commands.LCS] that have at least minLen bytes,
// last first, and the length of the whole.
//
// Cost: as LCS. Redis: LCS with IDX.
func (c *Commands) LCSIdx(a, b string, minLen int) (matches []LCSMatch, length int, err error) {
	texts, err := c.lcsOperands(a, b)
	pieces, length := lcs.AppendMatches(make([]lcs.Match, 0, fewMatches), texts[0], texts[1])
	pieces = slices.DeleteFunc(pieces, func(m lcs.Match) bool { return m.N < minLen })
	matches = slices.Grow(matches, len(pieces))
	for _, m := range pieces {
		matches = append(matches, LCSMatch{m.A, m.B, m.N})
	}
	return matches, length, err
}
