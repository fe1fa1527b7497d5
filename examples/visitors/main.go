// Visitors counts a site's distinct visitors by day, week and month with
// HyperLogLogs, each of which takes at most 12 KB however many it has seen.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

const (
	days       = 30
	perDay     = 5000
	newEachDay = 1000 // the others came the day before too
	monthKey   = "{visitors}:2027-04"
)

// The braces keep the keys in one slot, so that this code also runs on a cluster.
func dayKey(day int) string { return fmt.Sprintf("%s-%02d", monthKey, day) }

// exactly returns how many different people come in n days in a row.
func exactly(n int) int { return perDay + (n-1)*newEachDay }

func run(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	var keys []string
	for day := 1; day <= days; day++ {
		keys = append(keys, dayKey(day))
		for i := range perDay {
			if _, err := db.PFAdd(dayKey(day), "user"+strconv.Itoa(day*newEachDay+i)); err != nil {
				return err
			}
		}
		if err := closeDay(db, day); err != nil {
			return err
		}
	}

	fmt.Fprintf(w, "%d people visit each day of April, and %d of them are new\n", perDay, newEachDay)
	for _, period := range []struct {
		name string
		days int
		keys []string
	}{
		{"April 1", 1, keys[:1]},
		{"April 1 to 7", 7, keys[:7]}, // several keys count as their union
		{"all April", days, []string{monthKey}},
	} {
		n, err := db.PFCount(period.keys...)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %-13s about %5d, exactly %5d\n", period.name, n, exactly(period.days))
	}
	size, err := db.StrLen(monthKey)
	fmt.Fprintf(w, "The month's count is a string of %d bytes\n", size)
	return err
}

// closeDay folds a day into its month, so that the day's own key can go.
func closeDay(store keyspace.Cmds, day int) error {
	if err := store.PFMerge(monthKey, dayKey(day)); err != nil {
		return err
	}
	_, err := store.Expire(dayKey(day), 8*24*time.Hour)
	return err
}
