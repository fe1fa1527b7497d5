package list

import (
	"errors"
	"fmt"
)

// Errors of [List.PushCapped].
var (
	// ErrFull means that the new elements would take the list past its limit.
	ErrFull = errors.New("list is full")
	// ErrInvalidLimit means a limit below 1, or an unknown [End] or [Overflow].
	ErrInvalidLimit = errors.New("invalid list limit")
)

// Overflow says what [List.PushCapped] does when the elements do not all fit.
type Overflow uint8

// The ways to handle an overflow.
const (
	Refuse     Overflow = iota // push nothing and return ErrFull
	DropOldest                 // push everything, then drop from the other end
)

// PushCapped is [List.Push] for a list of at most limit elements. With
// [DropOldest] it returns how many it dropped, which includes the first of vs
// when they alone exceed the limit. On an error the list is unchanged.
//
// Cost: O(1) for each element pushed or dropped. Redis: a push and LTRIM, or
// LLEN and a push, in a script.
func (l *List[T]) PushCapped(end End, limit int, overflow Overflow, vs ...T) (dropped int, err error) {
	switch {
	case limit < 1:
		return 0, fmt.Errorf("%w: %d is below 1", ErrInvalidLimit, limit)
	case end > Back:
		return 0, fmt.Errorf("%w: unknown End %d", ErrInvalidLimit, end)
	case overflow > DropOldest:
		return 0, fmt.Errorf("%w: unknown Overflow %d", ErrInvalidLimit, overflow)
	}
	dropped = max(l.n+len(vs)-limit, 0)
	if dropped > 0 && overflow == Refuse {
		if len(vs) == 0 {
			return 0, nil
		}
		return 0, ErrFull
	}
	// Dropping first gives the same result, and never outgrows the limit.
	old := min(dropped, l.n)
	if end == Front {
		l.drop(0, old)
	} else {
		l.drop(old, 0)
	}
	l.Push(end, vs[dropped-old:]...)
	return dropped, nil
}
