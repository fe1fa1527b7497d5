//nolint:errcheck // the writes that go unchecked cannot fail
package zset_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

func roundTrip[M zset.Member, S zset.Score](t *testing.T, text string, want ...pair[M, S]) {
	t.Helper()
	var s zset.Set[M, S]
	s.Add(*new(M), 7) // to be replaced
	if err := json.Unmarshal([]byte(text), &s); err != nil || !slices.Equal(pairs(s.All()), want) {
		t.Errorf("%s decodes as %v, %v; want %v", text, pairs(s.All()), err, want)
	}
	if data, err := json.Marshal(&s); err != nil || string(data) != text {
		t.Errorf("%s comes back as %s, %v", text, data, err)
	}
}

func TestJSONRoundTrips(t *testing.T) {
	roundTrip[string, float64](t, `[]`)
	roundTrip(t, `[{"member":"a","score":"-inf"},{"member":"人","score":5e-324},{"member":"b","score":"inf"}]`,
		entry{"a", -inf}, entry{"人", math.SmallestNonzeroFloat64}, entry{"b", inf})
	roundTrip(t, `[{"member":18446744073709551615,"score":-9223372036854775807}]`,
		pair[uint64, int64]{math.MaxUint64, math.MinInt64 + 1})
	roundTrip(t, `[{"member":-1,"score":0.1}]`, pair[int8, float32]{-1, 0.1})
}

func TestBadJSONChangesNothing(t *testing.T) {
	var s zset.Set[string, int8]
	s.Add("kept", 1)
	for _, bad := range []string{
		`{}`, `null`, `{"member":"a"}`, `{"score":1}`, `{"member":"a","score":null}`, `{"member":1,"score":1}`,
		`{"member":"a","score":"inf"}`, `{"member":"a","score":1.5}`, `{"member":"a","score":128}`,
	} {
		if err := json.Unmarshal([]byte(`[{"member":"new","score":2},`+bad+`]`), &s); err == nil {
			t.Errorf("%s is accepted", bad)
		}
	}
	if err := s.UnmarshalJSON([]byte("null")); err != nil || s.Len() != 1 || !s.Contains("kept") {
		t.Errorf("the set is %v, and null gives %v", pairs(s.All()), err)
	}
}

func TestJSONRefusesBinaryMembers(t *testing.T) {
	var s board
	s.Add("\xff", 1)
	if data, err := json.Marshal(&s); err == nil {
		t.Errorf("got %s, want an error", data)
	}
}
