package zset

import (
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/internal/ranked"
)

type pair[M Member, S Score] = ranked.Pair[M, S]

// small is the form of a set so short that linear searches are the quickest:
// its pairs in order. A member's slot is its rank.
type small[M Member, S Score] []pair[M, S]

func (s small[M, S]) find(member M) int {
	for i := range s {
		if s[i].Member == member {
			return i
		}
	}
	return -1
}

// place puts p in order, overwriting the pair at hole.
func (s small[M, S]) place(hole int, p pair[M, S]) {
	for ; hole > 0 && p.Before(s[hole-1]); hole-- {
		s[hole] = s[hole-1]
	}
	for ; hole+1 < len(s) && s[hole+1].Before(p); hole++ {
		s[hole] = s[hole+1]
	}
	s[hole] = p
}

// detached gives each member its own copy of its text, which may have been part
// of one of a large set's arrays, and would keep all of that alive.
func (s small[M, S]) detached() small[M, S] {
	for i := range s {
		if text, ok := any(&s[i].Member).(*string); ok {
			*text = strings.Clone(*text)
		}
	}
	return s
}

func (s small[M, S]) with(p pair[M, S]) small[M, S] {
	s = append(s, p)
	s.place(len(s)-1, p)
	return s
}

func (s small[M, S]) without(from, to int) small[M, S] {
	if s = slices.Delete(s, from, to); len(s) <= cap(s)/4 {
		return append(small[M, S](nil), s...)
	}
	return s
}
