package ranked

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cinnabar/cinnabar/internal/number"
)

// ErrInvalidOptions is zset.ErrInvalidOptions.
var ErrInvalidOptions = errors.New("invalid options")

// Weighting is zset.CombineOptions.
type Weighting[S Score] struct {
	Weights   []S
	Aggregate uint8
}

// The aggregates other than a sum, as package zset numbers them.
const (
	lowest = iota + 1
	highest
)

func (o *Weighting[S]) validate(sets int) error {
	switch {
	case o.Aggregate > highest:
		return fmt.Errorf("%w: unknown aggregate %d", ErrInvalidOptions, o.Aggregate)
	case len(o.Weights) != 0 && len(o.Weights) != sets:
		return fmt.Errorf("%w: %d weights for %d sets", ErrInvalidOptions, len(o.Weights), sets)
	case slices.ContainsFunc(o.Weights, number.IsNaN):
		return fmt.Errorf("weight: %w", number.ErrNaN)
	}
	return nil
}

func weigh[S Score](score, weight S) (S, error) {
	product := S(score * weight) //nolint:unconvert // the conversion forbids a fused multiply-add
	if isFloat[S]() || weight == 0 || weight == 1 {
		return zeroIfNaN(product), nil
	}
	// Division undoes the product unless it wrapped, or is the lowest integer times -1.
	if product/weight != score || score < 0 && weight < 0 && product < 0 {
		return 0, number.ErrOverflow
	}
	return product, nil
}

// fold takes a weighted score into a member's total, or starts one if first.
func (o *Weighting[S]) fold(total, score, weight S, first bool) (S, error) {
	score, err := weigh(score, weight)
	switch {
	case first || err != nil:
		return score, err
	case o.Aggregate == lowest:
		return min(total, score), nil
	case o.Aggregate == highest:
		return max(total, score), nil
	case isFloat[S]():
		return zeroIfNaN(total + score), nil
	}
	return number.Add(total, score)
}

func isFloat[S Score]() bool { return S(1)/2 != 0 }

func zeroIfNaN[S Score](score S) S {
	if number.IsNaN(score) {
		return 0
	}
	return score
}
