//nolint:errcheck // the writes that go unchecked cannot fail
package zset_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"

	"github.com/cinnabar/cinnabar/zset"
)

func Example() {
	var board zset.Set[string, int]
	board.Add("ana", 40)
	board.Add("mei", 25)
	board.Add("raj", 31)
	board.IncrBy("mei", 20)

	for name, points := range board.RevRange(0, 1) {
		fmt.Println(name, points)
	}
	fmt.Println(board.RevRank("raj"))
	// Output:
	// mei 45
	// ana 40
	// 2 true
}

func ExampleSet_Rank() {
	var board zset.Set[string, float64]
	board.Add("mei", 40)
	board.Add("ana", 40) // ties sort by member, not by arrival
	fmt.Println(board.Rank("mei"))
	// Output: 1 true
}

func ExampleSet_AddWith() {
	var best zset.Set[string, int]
	for _, points := range []int{30, 20, 50} {
		outcome, _ := best.AddWith("ana", points, zset.AddOptions{GT: true}) // GT still adds
		fmt.Println(points, outcome)
	}
	// Output:
	// 30 added
	// 20 skipped
	// 50 changed
}

func ExampleSet_RangeByScore() {
	due, _ := zset.Collect(maps.All(map[string]int64{"backup": 100, "report": 200, "invoice": 300}))
	for job := range due.RangeByScore(zset.AtMost[int64](200), 0) {
		fmt.Println("run", job)
		due.Remove(job) // the walk goes on
	}
	fmt.Println(due.Len(), "left")
	// Output:
	// run backup
	// run report
	// 1 left
}

func ExampleSet_RangeByMember() {
	var words zset.Set[string, int]
	for _, word := range []string{"cider", "cinnabar", "cinema", "circle"} {
		words.Add(word, 0) // equal scores put the members in order
	}
	for word := range words.RangeByMember(zset.Interval[string]{Min: "cin", Max: "cio", ExcludeMax: true}, 0) {
		fmt.Println(word)
	}
	// Output:
	// cinema
	// cinnabar
}

func ExampleUnionWith() {
	var today, yesterday zset.Set[string, float64]
	today.Add("go", 10)
	yesterday.Add("go", 4)
	yesterday.Add("redis", 30)

	trending, _ := zset.UnionWith(zset.CombineOptions[float64]{Weights: []float64{1, 0.5}}, &today, &yesterday)
	for tag, score := range trending.Backward() {
		fmt.Println(tag, score)
	}
	// Output:
	// redis 15
	// go 12
}

func ExampleSet_MarshalJSON() {
	var s zset.Set[string, float64]
	s.Add("pinned", math.Inf(1))
	s.Add("news", 1.5)
	data, _ := json.Marshal(&s)
	fmt.Println(string(data))
	// Output: [{"member":"news","score":1.5},{"member":"pinned","score":"inf"}]
}

func ExampleSet_RevAround() {
	var board zset.Set[string, int]
	for points, player := range []string{"ana", "ben", "cho", "dev", "eli"} {
		_, _ = board.Add(player, points)
	}
	for player, points := range board.RevAround("dev", 2) { // only one player is above dev
		fmt.Println(player, points)
	}
	// Output:
	// eli 4
	// dev 3
	// cho 2
	// ben 1
}
