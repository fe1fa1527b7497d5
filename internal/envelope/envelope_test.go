//nolint:errcheck // the writes that go unchecked cannot fail
package envelope_test

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/internal/envelope"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
	"github.com/cinnabar/cinnabar/zset"
)

// holder has every container by value.
type holder struct {
	Bitmap bitmap.Bitmap
	Geo    geo.Index[string]
	Hash   hashmap.Map[string, int]
	List   list.List[string]
	Set    set.Set[string]
	Sorted zset.Set[string, float64]
}

func filled(n int, prefix string) *holder {
	h := new(holder)
	for i := range n {
		name := fmt.Sprint(prefix, i)
		h.Bitmap.SetBit(uint32(i*i*100), i < n-1)
		h.Geo.Add(name, geo.Point{Lng: float64(i) / 77, Lat: -1})
		h.Hash.Set(name, -i)
		h.List.PushFront(name)
		h.Set.Add(name)
		h.Sorted.Add(name, 1/float64(i))
	}
	return h
}

type container interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func (h *holder) containers() []container {
	return []container{&h.Bitmap, &h.Geo, &h.Hash, &h.List, &h.Set, &h.Sorted}
}

// String describes the contents without the help of any marshaler.
func (h *holder) String() string {
	return fmt.Sprint(h.Bitmap.ByteLen(), slices.Collect(h.Bitmap.All()), maps.Collect(h.Geo.All()), maps.Collect(h.Hash.All()),
		slices.Collect(h.List.All()), slices.Sorted(h.Set.All()), maps.Collect(h.Sorted.All()))
}

// unaddressable returns a copy of *h, as a map or an interface would hold it.
func unaddressable(h *holder) any { return reflect.ValueOf(h).Elem().Interface() }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestContainersEncodeByValue(t *testing.T) {
	for _, n := range []int{0, 1, 20, 5000} {
		text, back := filled(n, "名"), filled(3, "old")
		if err := json.Unmarshal(must(json.Marshal(unaddressable(text))), back); err != nil || back.String() != text.String() {
			t.Errorf("JSON of %d comes back as %.200s; error %v", n, back, err)
		}

		binary, back := filled(n, "\xff\x00"), new(holder)
		var buffer bytes.Buffer
		err := errors.Join(gob.NewEncoder(&buffer).Encode(unaddressable(binary)), gob.NewDecoder(&buffer).Decode(back))
		if err != nil || back.String() != binary.String() {
			t.Errorf("gob of %d comes back as %.200s; error %v", n, back, err)
		}

		back = filled(3, "old")
		for i, c := range binary.containers() {
			back.containers()[i].UnmarshalBinary(must(c.MarshalBinary()))
		}
		if back.String() != binary.String() {
			t.Errorf("decoding %d over old contents gives %.200s", n, back)
		}
	}
}

func TestBadDataChangesNothing(t *testing.T) {
	h := filled(5, "a")
	before, others := h.String(), filled(3, "b").containers()
	for i, c := range h.containers() {
		good := must(others[i].MarshalBinary())
		for cause, data := range map[string][]byte{
			"version 2":   append([]byte{2}, good[1:]...),
			"data holds ": must(others[(i+1)%len(others)].MarshalBinary()),
			"damaged":     append(slices.Clone(good), 0),
			"too few":     nil,
		} {
			if err := c.UnmarshalBinary(data); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%T gives %v, want an error about %q", c, err, cause)
			}
		}
		for at := range good {
			flipped := slices.Clone(good)
			flipped[at] ^= 4
			if c.UnmarshalBinary(good[:at]) == nil || c.UnmarshalBinary(flipped) == nil {
				t.Errorf("%T takes data that is cut or changed at byte %d", c, at)
			}
		}
	}
	one, two := []string{"x"}, []string{"x", "x"}
	for i, err := range []error{
		h.Set.UnmarshalBinary(must(envelope.Marshal(envelope.Set, two))),
		h.Set.UnmarshalBinary(must(envelope.Marshal(envelope.Set, []int{1}))),
		h.List.UnmarshalBinary(must(envelope.Marshal(envelope.List, one, one))),
		h.Hash.UnmarshalBinary(must(envelope.Marshal(envelope.Hash, one, []int{}))),
		h.Hash.UnmarshalBinary(must(envelope.Marshal(envelope.Hash, two, []int{1, 2}))),
		h.Sorted.UnmarshalBinary(must(envelope.Marshal(envelope.Sorted, one, []float64{math.NaN()}))),
		h.Geo.UnmarshalBinary(must(envelope.Marshal(envelope.Geo, one, []float64{0}, []float64{91}))),
		new(set.Set[any]).UnmarshalBinary(must(envelope.Marshal(envelope.Set, []any{[]byte("x")}))),
	} {
		if err == nil {
			t.Errorf("case %d is accepted", i)
		}
	}
	if h.String() != before {
		t.Errorf("the errors leave %s", h)
	}
}

func TestElementsThatGobCannotHold(t *testing.T) {
	var funcs list.List[func()]
	var pointers hashmap.Map[int, *int]
	funcs.PushBack(func() {})
	pointers.Set(1, nil)
	for _, c := range []container{&funcs, &pointers, set.Of(struct{ hidden int }{1})} {
		if _, err := c.MarshalBinary(); err == nil {
			t.Errorf("%T encodes", c)
		}
	}
}

// The fuzzer's bytes get a valid checksum, or they would never reach a decoder.
func FuzzUnmarshalBinary(f *testing.F) {
	for _, n := range []int{0, 3, 70} {
		for _, c := range filled(n, "a").containers() {
			data := must(c.MarshalBinary())
			f.Add(data[1], must(envelope.Open(envelope.Kind(data[1]), data)))
		}
	}
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		h, again := new(holder), new(holder)
		for i, c := range h.containers() {
			if c.UnmarshalBinary(envelope.Seal(envelope.Kind(kind), body)) != nil {
				continue
			}
			if err := again.containers()[i].UnmarshalBinary(must(c.MarshalBinary())); err != nil {
				t.Fatal(err)
			}
		}
		if h.Bitmap.Count() < 1<<16 && h.String() != again.String() {
			t.Errorf("%s comes back as %s", h, again)
		}
	})
}
