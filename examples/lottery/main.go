// Lottery draws from standalone sets, in which every member has the same
// chance: prizes with and without repeat winners, and random recommendations.
// Each run has other winners.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cinnabar/cinnabar/set"
)

// drawOut takes up to n winners out of the hat, so that they cannot win again.
func drawOut(hat *set.Set[string], n int) []string {
	var winners []string
	for range n {
		winner, ok := hat.Pop()
		if !ok {
			break
		}
		winners = append(winners, winner)
	}
	return winners
}

// recommend picks up to n different items that have not been seen.
func recommend(catalog, seen *set.Set[string], n int) []string {
	return slices.Collect(set.Diff(catalog, seen).Sample(n))
}

func main() { run(os.Stdout) }

func run(w io.Writer) {
	hat := set.Of("ana", "bo", "cy", "dee", "eve", "fay", "ana") // entering twice gains nothing
	fmt.Fprintln(w, "In the hat:", slices.Sorted(hat.All()))

	fmt.Fprintln(w, "\nWinners stay in")
	fmt.Fprintln(w, "  3 mugs, one each at most:", slices.Collect(hat.Sample(3)))
	fmt.Fprintln(w, "  8 pens, any number each:", slices.Collect(hat.SampleWithRepeats(8)))

	fmt.Fprintln(w, "\nWinners leave")
	fmt.Fprintln(w, "  1 bicycle:", drawOut(hat, 1))
	fmt.Fprintln(w, "  2 radios:", drawOut(hat, 2))
	fmt.Fprintln(w, "  5 books, more than there are people left:", drawOut(hat, 5))

	films := set.Of("Alien", "Brazil", "Casablanca", "Fargo", "Jaws", "Rashomon", "Vertigo")
	seen := set.Of("Alien", "Jaws")
	fmt.Fprintln(w, "\nRecommendations")
	fmt.Fprintln(w, "  ana has seen:", slices.Sorted(seen.All()))
	fmt.Fprintln(w, "  she might try:", recommend(films, seen, 3))
}
