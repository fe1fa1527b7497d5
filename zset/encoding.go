package zset

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/internal/envelope"
	"github.com/cinnabar/cinnabar/internal/jsontext"
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// jsonPair has pointers, to tell a missing field from a zero one.
type jsonPair[M Member, S Score] struct {
	Member *M            `json:"member"`
	Score  *jsonScore[S] `json:"score"`
}

// MarshalJSON encodes the set as an array of {"member": ..., "score": ...} in order.
// Infinite scores are the strings "inf" and "-inf". A member that is not valid
// UTF-8 is an error.
func (c contents[M, S]) MarshalJSON() ([]byte, error) {
	s := Set[M, S]{contents: c}
	pairs := make([]jsonPair[M, S], 0, s.Len())
	for member, score := range s.All() {
		pairs = append(pairs, jsonPair[M, S]{&member, &jsonScore[S]{score}})
	}
	return jsontext.Marshal(pairs)
}

// UnmarshalJSON replaces the contents of s with what MarshalJSON encoded.
// The pairs may be in any order, and a repeated member keeps its last score.
// JSON's null changes nothing, and neither does an error.
func (s *Set[M, S]) UnmarshalJSON(data []byte) error {
	var pairs []jsonPair[M, S]
	if err := json.Unmarshal(data, &pairs); err != nil || pairs == nil {
		return err
	}
	var b ranked.Builder[M, S]
	for i, p := range pairs {
		switch {
		case p.Member == nil || p.Score == nil:
			return fmt.Errorf("element %d needs a member and a score", i)
		case number.IsNaN(p.Score.value): // from a score type that decodes itself
			return fmt.Errorf("element %d: %w", i, ErrNaN)
		}
		b.Set(*p.Member, p.Score.value)
	}
	built := build(b.Pairs())
	s.replace(built.small, built.large)
	return nil
}

// MarshalBinary encodes the set with a version and a checksum, and its members
// and scores as encoding/gob does. Strings may hold any bytes.
func (c contents[M, S]) MarshalBinary() ([]byte, error) {
	s := Set[M, S]{contents: c}
	members, scores := make([]M, 0, s.Len()), make([]S, 0, s.Len())
	for member, score := range s.All() {
		members, scores = append(members, member), append(scores, score)
	}
	return envelope.Marshal(envelope.Sorted, members, scores)
}

// UnmarshalBinary replaces the members with what MarshalBinary encoded. Data
// that is damaged, or of another type or version, is an error and changes nothing.
func (s *Set[M, S]) UnmarshalBinary(data []byte) error {
	var members []M
	var scores []S
	if err := envelope.Unmarshal(envelope.Sorted, data, &members, &scores); err != nil {
		return err
	}
	var b ranked.Builder[M, S]
	for i, member := range members {
		if number.IsNaN(scores[i]) {
			return fmt.Errorf("element %d: %w", i, ErrNaN)
		}
		b.Set(member, scores[i])
	}
	built := build(b.Pairs())
	if built.Len() < len(members) {
		return envelope.ErrRepeated
	}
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
	isFloat := S(1)/2 != 0
	switch {
	case isFloat && string(data) == jsonInf:
		j.value = S(math.Inf(1))
	case isFloat && string(data) == jsonMinusInf:
		j.value = S(math.Inf(-1))
	default:
		return json.Unmarshal(data, &j.value)
	}
	return nil
}
