// Package cursor turns a SCAN-like command into an iterator.
package cursor

import "iter"

// Seq yields every element that scan returns from cursor 0 round to cursor 0.
// An error is yielded once, and ends the walk.
func Seq[T any](scan func(cursor uint64) ([]T, uint64, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := uint64(0); ; {
			batch, next, err := scan(cursor)
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, element := range batch {
				if !yield(element, nil) {
					return
				}
			}
			if cursor = next; cursor == 0 {
				return
			}
		}
	}
}
