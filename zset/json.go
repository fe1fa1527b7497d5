package zset

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/internal/jsontext"
	"github.com/cinnabar/cinnabar/internal/number"
)

// jsonPair has pointers, to tell a missing field from a zero one.
type jsonPair[M Member, S Score] struct {
	Member *M            `json:"member"`
	Score  *jsonScore[S] `json:"score"`
}

// MarshalJSON encodes s as an array of {"member": ..., "score": ...} in order.
// Infinite scores are the strings "inf" and "-inf". A member that is not valid
// UTF-8 is an error.
func (s *Set[M, S]) MarshalJSON() ([]byte, error) {
	pairs := make([]jsonPair[M, S], 0, s.Len())
	for member, score := range s.All() {
		pairs = append(pairs, jsonPair[M, S]{&member, &jsonScore[S]{score}})
	}
	return jsontext.Marshal(pairs)
}

// UnmarshalJSON replaces the contents of s with what [Set.MarshalJSON] encoded.
// The pairs may be in any order, and a repeated member keeps its last score.
// JSON's null changes nothing, and neither does an error.
func (s *Set[M, S]) UnmarshalJSON(data []byte) error {
	var pairs []jsonPair[M, S]
	if err := json.Unmarshal(data, &pairs); err != nil || pairs == nil {
		return err
	}
	var b builder[M, S]
	for i, p := range pairs {
		switch {
		case p.Member == nil || p.Score == nil:
			return fmt.Errorf("element %d needs a member and a score", i)
		case number.IsNaN(p.Score.value): // from a score type that decodes itself
			return fmt.Errorf("element %d: %w", i, ErrNaN)
		}
		b.set(*p.Member, p.Score.value)
	}
	built := b.build()
	s.replace(built.small, built.large)
	return nil
}

// jsonScore spells the infinities, which JSON's numbers lack.
type jsonScore[S Score] struct{ value S }

const (
	jsonInf      = `"inf"`
	jsonMinusInf = `"-inf"`
)

func (j *jsonScore[S]) MarshalJSON() ([]byte, error) {
	switch float64(j.value) {
	case math.Inf(1):
		return []byte(jsonInf), nil
	case math.Inf(-1):
		return []byte(jsonMinusInf), nil
	}
	return json.Marshal(&j.value)
}

func (j *jsonScore[S]) UnmarshalJSON(data []byte) error {
	switch {
	case isFloat[S]() && string(data) == jsonInf:
		j.value = S(math.Inf(1))
	case isFloat[S]() && string(data) == jsonMinusInf:
		j.value = S(math.Inf(-1))
	default:
		return json.Unmarshal(data, &j.value)
	}
	return nil
}
