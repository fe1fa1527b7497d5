package zset

import (
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/internal/zpages"
)

func init() {
	zpages.Of = func(set any) (*zpages.Order, zpages.Members) {
		if l := set.(*Set[string, float64]).large; l != nil {
			return &l.order, l
		}
		return nil, nil
	}
	zpages.ScoreBeforeWrite = func(set any, member string, score float64, relative bool) (float64, bool) {
		s := set.(*Set[string, float64])
		if s.large == nil {
			return s.Score(member)
		}
		if !relative {
			s.large.order.ExpectWrite(score)
		}
		e := s.large.entries.Lookup(member).Entry
		if e == nil {
			return 0, false
		}
		s.large.order.ExpectPage(e.Value.page)
		return e.Value.score, true
	}
}

// Pair implements [zpages.Members].
func (l *large[M, S]) Pair(id uint32) (M, S) {
	e := l.entries.At(int(id))
	return e.Key, e.Value.score
}

// Expect implements [zpages.Members].
func (l *large[M, S]) Expect(id uint32) { prefetch.Of(l.entries.At(int(id))) }
