package zset

import (
	"cmp"
	"slices"
)

type pair[M Member, S Score] struct {
	member M
	score  S
}

func (p pair[M, S]) before(q pair[M, S]) bool {
	return p.score < q.score || p.score == q.score && p.member < q.member
}

func (p pair[M, S]) compare(q pair[M, S]) int {
	switch {
	case p.score < q.score:
		return -1
	case p.score > q.score:
		return 1
	}
	return cmp.Compare(p.member, q.member)
}

// small is the form of a set so short that linear searches are the quickest:
// its pairs in order. A member's slot is its rank.
type small[M Member, S Score] []pair[M, S]

func (s small[M, S]) find(member M) int {
	for i := range s {
		if s[i].member == member {
			return i
		}
	}
	return -1
}

// place puts p in order, overwriting the pair at hole.
func (s small[M, S]) place(hole int, p pair[M, S]) {
	for ; hole > 0 && p.before(s[hole-1]); hole-- {
		s[hole] = s[hole-1]
	}
	for ; hole+1 < len(s) && s[hole+1].before(p); hole++ {
		s[hole] = s[hole+1]
	}
	s[hole] = p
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
