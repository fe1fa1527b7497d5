package set_test

import (
	"fmt"
	"slices"

	"github.com/cinnabar/cinnabar/set"
)

func Example() {
	ana := set.Of("go", "chess", "tea")
	mei := set.Of("tea", "go", "hiking")
	fmt.Println(slices.Sorted(set.InterSeq(ana, mei)))
	fmt.Println(set.UnionCount(ana, mei), set.Diff(ana, mei).Contains("chess"))
	// Output:
	// [go tea]
	// 4 true
}

func ExampleSet_Sample() {
	entrants := set.Of("ana", "mei")
	fmt.Println(slices.Sorted(entrants.Sample(5))) // nobody is drawn twice
	fmt.Println(len(slices.Collect(entrants.SampleWithRepeats(5))))
	// Output:
	// [ana mei]
	// 5
}

func ExampleSet_Scan() {
	var ids, seen set.Set[int]
	for id := range 100 {
		ids.Add(id)
	}
	for cursor := uint64(0); ; {
		// The set may change between these calls.
		if cursor = ids.Scan(cursor, 10, func(id int) { seen.Add(id) }); cursor == 0 {
			break
		}
	}
	fmt.Println(seen.Len())
	// Output: 100
}
