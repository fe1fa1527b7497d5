// Trending counts each day's views in a sorted set, and merges seven days into
// a weekly list in which recent views weigh more. Old days expire by themselves.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	day  = 24 * time.Hour
	days = 7
)

func dayKey(t time.Time) string { return "views:" + t.UTC().Format(time.DateOnly) }

// record counts views of a story, on a list that lasts until its day has left
// the week.
func record(db *keyspace.DB, story string, views int, at time.Time) error {
	key := dayKey(at)
	return db.Update([]string{key}, func(tx *keyspace.Tx) error {
		if _, err := tx.ZIncrBy(key, story, float64(views)); err != nil {
			return err
		}
		_, err := tx.ExpireAt(key, at.Truncate(day).Add(days*day))
		return err
	})
}

// rebuildWeek stores the weekly list at key. A view counts 7 today, 6 if it was
// yesterday, and so on down to 1. The union reads every story of the week, so
// run it on a timer and let requests read the stored list.
func rebuildWeek(db *keyspace.DB, key string, now time.Time) error {
	var keys []string
	var opts keyspace.ZCombineOptions
	for age := range days {
		keys = append(keys, dayKey(now.Add(-time.Duration(age)*day)))
		opts.Weights = append(opts.Weights, float64(days-age))
	}
	_, err := db.ZUnionStoreWith(key, opts, keys...)
	return err
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	now := time.Now()
	fmt.Fprintln(w, "Days ago  Views  Story")
	for _, v := range []struct {
		age, views int
		story      string
	}{
		{7, 9000, "Election results"},
		{6, 900, "Comet seen at dawn"},
		{2, 100, "New metro line"},
		{1, 100, "New metro line"},
		{0, 60, "New metro line"},
		{0, 120, "Otter escapes zoo"},
		{0, 10, "Comet seen at dawn"},
	} {
		if err := record(db, v.story, v.views, now.Add(-time.Duration(v.age)*day)); err != nil {
			return err
		}
		fmt.Fprintf(w, "%8d  %5d  %s\n", v.age, v.views, v.story)
	}

	if err := printTop(w, db, dayKey(now), "Hot today, by views:"); err != nil {
		return err
	}
	if err := rebuildWeek(db, "week", now); err != nil {
		return err
	}
	return printTop(w, db, "week", "Hot this week, where a view counts 7 today, 6 yesterday, and 0 after a week:")
}

func printTop(w io.Writer, db *keyspace.DB, key, title string) error {
	top, err := db.ZRevRange(key, 0, 9)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\n%s\n", title)
	for i, z := range top {
		fmt.Fprintf(w, "  %d. %-18s %5.0f\n", i+1, z.Member, z.Score)
	}
	return nil
}
