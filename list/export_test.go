package list

import (
	"errors"
	"fmt"
	"reflect"
)

// Check reports the first broken invariant.
func (l *List[T]) Check() error {
	size := len(l.ring)
	if l.blocks != nil {
		return l.checkBlocks()
	}
	if size&(size-1) != 0 || size < l.n || size > maxRing || size > max(keptRing, 4*l.n) {
		return fmt.Errorf("a ring of %d holds %d elements", size, l.n)
	}
	for i := l.n; i < size; i++ {
		if !isZero(l.slot(i)) {
			return fmt.Errorf("unused slot %d holds %v", i, *l.slot(i))
		}
	}
	return nil
}

func (l *List[T]) checkBlocks() error {
	b, end := l.blocks, l.head+l.n
	if l.ring != nil || l.n < minBlocked || len(b.row) > 32*blocksFor(l.n) {
		return fmt.Errorf("%d elements have a ring of %d and a row of %d", l.n, len(l.ring), len(b.row))
	}
	if b.spare != nil && !isZero(b.spare) {
		return errors.New("the spare block holds an element")
	}
	for i, block := range b.row {
		if live := i >= l.head/blockLen && i < blocksFor(end); live != (block != nil) {
			return fmt.Errorf("block %d is wrong for the positions %d to %d", i, l.head, end)
		}
		for p := i * blockLen; block != nil && p < (i+1)*blockLen; p++ {
			if (p < l.head || p >= end) && !isZero(b.at(p)) {
				return fmt.Errorf("unused position %d holds %v", p, *b.at(p))
			}
		}
	}
	return nil
}

func isZero[T any](p *T) bool { return reflect.ValueOf(p).Elem().IsZero() }
