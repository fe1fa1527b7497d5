package hashmap_test

import (
	"fmt"

	"github.com/cinnabar/cinnabar/hashmap"
)

func Example() {
	var user hashmap.Map[string, string]
	fmt.Println(user.Set("name", "Ana"), user.SetIfAbsent("name", "Mei"))
	fmt.Println(user.Get("name"))
	// Output:
	// true false
	// Ana true
}

func ExampleIncrBy() {
	var stock hashmap.Map[string, uint]
	fmt.Println(hashmap.IncrBy(&stock, "tea", 3)) // a new key starts at zero
	_, err := hashmap.IncrBy(&stock, "tea", ^uint(0))
	fmt.Println(err)
	fmt.Println(stock.Get("tea"))
	// Output:
	// 3 <nil>
	// increment or decrement would overflow
	// 3 true
}

func ExampleMap_All() {
	var scores hashmap.Map[string, int]
	scores.Set("ana", 40)
	scores.Set("mei", 0)
	for name, score := range scores.All() {
		if score == 0 {
			scores.Remove(name) // safe during a walk
		}
	}
	fmt.Println(scores.Random())
	// Output: ana 40 true
}
