package list_test

import (
	"fmt"
	"slices"

	"github.com/cinnabar/cinnabar/list"
)

func Example() {
	var jobs, running list.List[string]
	jobs.PushBack("resize", "upload", "notify")
	fmt.Println(list.Move(&jobs, &running, list.Front, list.Back))
	fmt.Println(slices.Collect(jobs.All()), running.Len())
	// Output:
	// resize true
	// [upload notify] 1
}

func ExampleList_PushFront() {
	var l list.List[int]
	l.PushFront(1, 2, 3) // one at a time, so the last ends up first
	fmt.Println(slices.Collect(l.All()))
	// Output: [3 2 1]
}

func ExampleList_Range() {
	var l list.List[string]
	l.PushBack("a", "b", "c", "d")
	fmt.Println(slices.Collect(l.Range(1, 2))) // both ends are included
	fmt.Println(slices.Collect(l.Range(-2, 99)))
	// Output:
	// [b c]
	// [c d]
}

func ExampleList_PushCapped() {
	var recent list.List[string]
	fmt.Println(recent.PushCapped(list.Front, 2, list.DropOldest, "mon", "tue", "wed"))
	fmt.Println(recent.PushCapped(list.Front, 2, list.Refuse, "thu"))
	fmt.Println(slices.Collect(recent.All()))
	// Output:
	// 1 <nil>
	// 0 list is full
	// [wed tue]
}

func ExampleFind() {
	var l list.List[string]
	l.PushBack("x", "o", "x", "x")
	// The scan starts at the back, but indexes still count from the front.
	fmt.Println(slices.Collect(list.Find(&l, "x", list.FindOptions{Rank: -2})))
	// Output: [2 0]
}

func ExampleRemove() {
	var l list.List[string]
	l.PushBack("x", "o", "x", "x")
	fmt.Println(list.Remove(&l, "x", -2), slices.Collect(l.All()))
	// Output: 2 [x o]
}
