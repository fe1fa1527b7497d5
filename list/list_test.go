package list_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/list"
)

func of[T any](vs ...T) *list.List[T] {
	l := new(list.List[T])
	l.PushBack(vs...)
	return l
}

func TestNilOperandsCountAsEmpty(t *testing.T) {
	l := of(1)
	_, fromNil := list.Move(nil, l, list.Front, list.Back)
	_, toNil := list.Move(l, nil, list.Front, list.Back)
	_, found := list.Index(nil, 1)
	if fromNil || toNil || found || l.Len() != 1 || list.Remove(nil, 1, 0) != 0 ||
		slices.Collect(list.Find(nil, 1, list.FindOptions{})) != nil {
		t.Fatal("a nil list is not treated as empty")
	}
}

func TestFindWithExtremeOptions(t *testing.T) {
	for opts, want := range map[list.FindOptions][]int{
		{Rank: math.MinInt}:             nil,
		{Rank: math.MaxInt}:             nil,
		{MaxLen: math.MinInt}:           {0, 2},
		{Rank: -1, MaxLen: math.MaxInt}: {2, 0},
	} {
		if got := slices.Collect(list.Find(of(7, 8, 7), 7, opts)); !slices.Equal(got, want) {
			t.Errorf("Find(%+v) = %v, want %v", opts, got, want)
		}
	}
}

func TestPushCappedRejectsBadArguments(t *testing.T) {
	l := of(1, 2)
	for _, c := range []struct {
		end      list.End
		limit    int
		overflow list.Overflow
	}{{list.Back, 0, list.DropOldest}, {list.Back, math.MinInt, list.Refuse}, {2, 5, list.Refuse}, {list.Front, 5, 2}} {
		if _, err := l.PushCapped(c.end, c.limit, c.overflow, 3); !errors.Is(err, list.ErrInvalidLimit) || l.Len() != 2 {
			t.Errorf("%+v gives %v and leaves %d elements", c, err, l.Len())
		}
	}
}

func TestWalksEndWhenTheListChanges(t *testing.T) {
	for _, n := range []int{5, 5000} {
		for change, want := range map[string]int{"push": n, "clear": 1} {
			l := new(list.List[int])
			for _, walk := range []func(func(int) bool){l.All(), l.Backward(), list.Find(l, 0, list.FindOptions{})} {
				l.Clear()
				l.PushBack(make([]int, n)...)
				steps := 0
				for range walk {
					if steps++; change == "push" {
						l.PushBack(0)
					} else {
						l.Clear()
					}
				}
				if steps != want {
					t.Errorf("%s during a walk of %d: %d steps, want %d", change, n, steps, want)
				}
			}
		}
	}
}

func TestSteadyQueueDoesNotAllocate(t *testing.T) {
	for _, n := range []int{0, 100, 10_000} {
		l := of(make([]string, n)...)
		allocs := testing.AllocsPerRun(1, func() {
			for range 100_000 {
				l.PushBack("job")
				l.At(-1)
				l.PopFront()
			}
		})
		if allocs != 0 {
			t.Errorf("a queue of %d allocates %v times", n, allocs)
		}
	}
}

func TestJSON(t *testing.T) {
	l := of("old")
	for _, text := range []string{`[]`, `["a","","é"]`} {
		if err := json.Unmarshal([]byte(text), l); err != nil {
			t.Fatal(err)
		}
		if l.UnmarshalJSON([]byte(`null`)) != nil || l.UnmarshalJSON([]byte(`["x",1]`)) == nil {
			t.Error("null must be accepted, and a number refused")
		}
		if got, err := json.Marshal(l); err != nil || string(got) != text {
			t.Errorf("%s comes back as %s, %v", text, got, err)
		}
	}
	if got, err := json.Marshal(of("\xff")); err == nil {
		t.Errorf("a binary string is encoded as %s", got)
	}
}
