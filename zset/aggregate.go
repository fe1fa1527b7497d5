package zset

import (
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// Aggregate is how a member's scores in several sets become one.
type Aggregate uint8

// The aggregates of [CombineOptions].
const (
	Sum Aggregate = iota
	Min
	Max
)

// CombineOptions are the options of [UnionWith] and [InterWith]. The zero value
// adds the scores as they are.
type CombineOptions[S Score] struct {
	// Weights is empty or has a factor for each set, which multiplies its scores
	// before they are aggregated. Infinity times 0 is 0.
	Weights   []S
	Aggregate Aggregate
}

func (o CombineOptions[S]) weighting() ranked.Weighting[S] {
	return ranked.Weighting[S]{Weights: o.Weights, Aggregate: uint8(o.Aggregate)}
}
