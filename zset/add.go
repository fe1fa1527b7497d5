package zset

import (
	"fmt"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// AddOptions are the conditions of ZADD. The zero value sets none.
type AddOptions struct {
	NX bool // only add a new member; excludes the others
	XX bool // only update an existing member
	GT bool // only raise an existing member's score; a new member is still added
	LT bool // only lower an existing member's score; excludes GT
}

var (
	errNX = fmt.Errorf("%w: NX excludes XX, GT and LT", ErrInvalidOptions)
	errGT = fmt.Errorf("%w: GT excludes LT", ErrInvalidOptions)
)

// Validate returns [ErrInvalidOptions] if o has conditions that exclude each other.
func (o AddOptions) Validate() error {
	switch {
	case o.NX && (o.XX || o.GT || o.LT):
		return errNX
	case o.GT && o.LT:
		return errGT
	}
	return nil
}

// Outcome is what a conditional write did.
type Outcome uint8

// The outcomes of [Set.AddWith] and [Set.IncrByWith].
const (
	Skipped   Outcome = iota // a condition or an error stopped the write
	Unchanged                // the member already had that score
	Changed                  // the member has a new score
	Added                    // the member is new
)

// Add sets member's score and reports whether member is new. A score of NaN is
// [ErrNaN]. The set holds on to member only if it is new.
//
// Cost: O(log n). Redis: ZADD.
func (s *Set[M, S]) Add(member M, score S) (added bool, err error) {
	_, outcome, err := s.write(member, score, false, AddOptions{})
	return outcome == Added, err
}

// AddWith is [Set.Add] under conditions.
//
// Cost: O(log n). Redis: ZADD with NX, XX, GT or LT.
func (s *Set[M, S]) AddWith(member M, score S, opts AddOptions) (Outcome, error) {
	if err := opts.Validate(); err != nil {
		return Skipped, err
	}
	_, outcome, err := s.write(member, score, false, opts)
	return outcome, err
}

// IncrBy adds delta to member's score, which starts at 0, and returns the
// result. One that is NaN is [ErrNaN], and an integer that does not fit is
// [ErrOverflow].
//
// Cost: O(log n). Redis: ZINCRBY.
func (s *Set[M, S]) IncrBy(member M, delta S) (S, error) {
	score, _, err := s.write(member, delta, true, AddOptions{})
	return score, err
}

// IncrByWith is [Set.IncrBy] under conditions. When they stop the write, the
// score returned is 0.
//
// Cost: O(log n). Redis: ZADD with INCR.
func (s *Set[M, S]) IncrByWith(member M, delta S, opts AddOptions) (S, Outcome, error) {
	if err := opts.Validate(); err != nil {
		return 0, Skipped, err
	}
	return s.write(member, delta, true, opts)
}

// write gives member a score, or with relative adds to the one it has.
func (s *Set[M, S]) write(member M, score S, relative bool, opts AddOptions) (S, Outcome, error) {
	if number.IsNaN(score) {
		return 0, Skipped, ErrNaN
	}
	if s.large != nil && !relative { // the page arrives while the member is looked up
		s.large.Order.ExpectWrite(score)
	}
	var slot int
	if opts.XX {
		slot = s.find(member)
	} else if slot = s.findOrAdd(member, score); slot < 0 {
		return score, Added, nil
	}
	if slot < 0 {
		return 0, Skipped, nil
	}
	old := s.scoreIn(slot)
	score, allowed, err := ranked.Decide(ranked.Conditions(opts), old, score, relative)
	switch {
	case !allowed:
		return 0, Skipped, err
	case score == old:
		return old, Unchanged, nil
	}
	s.rescore(slot, score)
	return score, Changed, nil
}

// findOrAdd returns member's slot, or adds it and returns -1.
func (s *Set[M, S]) findOrAdd(member M, score S) (slot int) {
	if s.large != nil {
		if id, added := s.large.Put(member, score); !added {
			return id
		}
	} else {
		if slot := s.small.find(member); slot >= 0 {
			return slot
		}
		s.addSmall(pair[M, S]{Member: member, Score: score})
	}
	s.writes++
	return -1
}

func (s *Set[M, S]) addSmall(p pair[M, S]) {
	if len(s.small) < smallMax {
		s.small = s.small.with(p)
		return
	}
	l := ranked.New[M, S]()
	for _, old := range s.small {
		l.Put(old.Member, old.Score)
	}
	l.Put(p.Member, p.Score)
	s.replace(nil, l)
}

func (s *Set[M, S]) rescore(slot int, score S) {
	if s.large != nil {
		s.large.Rescore(slot, score)
	} else {
		s.small.place(slot, pair[M, S]{Member: s.small[slot].Member, Score: score})
	}
	s.writes++
}
