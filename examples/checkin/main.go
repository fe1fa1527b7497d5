// Checkin keeps attendance in standalone bitmaps: a bit for each day of one
// user's month, and a bit for each user of one day.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
)

func main() { run(os.Stdout) }

func run(w io.Writer) {
	calendar(w)
	online(w)
	actives(w)
}

// calendar uses bit d for day d. Bit 0 stays clear, so every streak has a clear
// bit before it.
func calendar(w io.Writer) {
	var days bitmap.Bitmap
	for _, day := range []uint32{3, 4, 5, 9, 12, 13, 14, 15, 16, 17, 22, 27, 28, 29, 30} {
		days.SetBit(day, true)
	}
	fmt.Fprint(w, "Ana's sign-ins, April 2027\n", draw(&days, 2027, time.April))
	if first, ok := days.NextSet(1); ok {
		fmt.Fprintf(w, "  %d days, the first on April %d\n", days.Count(), first)
	}
	fmt.Fprintf(w, "  a streak of %d on April 30; the longest was %d\n", streak(&days, 30), longestStreak(&days))
}

// streak counts the days in a row that end with today.
func streak(days *bitmap.Bitmap, today uint32) uint32 {
	missed, _ := days.PrevClear(today)
	return today - missed
}

func longestStreak(days *bitmap.Bitmap) (longest uint32) {
	for day := range days.All() {
		longest = max(longest, streak(days, day))
	}
	return longest
}

// draw lays out a month from Monday to Sunday, with sign-ins in brackets.
func draw(days *bitmap.Bitmap, year int, month time.Month) string {
	first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	page := "  Mo   Tu   We   Th   Fr   Sa   Su\n" + strings.Repeat("     ", int(first.Weekday()+6)%7)
	for date := first; date.Month() == month; date = date.AddDate(0, 0, 1) {
		if date.Weekday() == time.Monday && date.Day() > 1 {
			page += "\n"
		}
		if days.GetBit(uint32(date.Day())) {
			page += fmt.Sprintf(" [%2d]", date.Day())
		} else {
			page += fmt.Sprintf("  %2d ", date.Day())
		}
	}
	return page + "\n"
}

// online uses a user's id as the offset.
func online(w io.Writer) {
	var users bitmap.Bitmap
	for _, id := range []uint32{7, 42, 1001, 50_000_000} {
		users.SetBit(id, true)
	}
	users.SetBit(42, false)
	fmt.Fprintln(w, "\nUsers 7, 42, 1001 and 50000000 connect, and 42 leaves")
	fmt.Fprintf(w, "  %d are online: %v\n", users.Count(), slices.Collect(users.All()))
}

// actives keeps a bitmap for each day. The ids are spread over four billion,
// and memory goes only to those in use. Ids this far apart are the worst case:
// consecutive ones cost a bit each.
func actives(w io.Writer) {
	const users, idGap = 100_000, 40_009
	month := make([]*bitmap.Bitmap, 30)
	var held, flat int64
	for i := range month {
		day := new(bitmap.Bitmap)
		step := uint32(i + 2) // every 2nd user comes on April 1, every 3rd on April 2, ...
		for user := step; user <= users; user += step {
			day.SetBit(user*idGap, true)
		}
		month[i] = day
		held += int64(day.MemoryUsage())
		flat += int64(day.ByteLen())
	}

	fmt.Fprintf(w, "\nA month of %d users, with ids up to %d\n", users, uint32(users*idGap))
	fmt.Fprintf(w, "  April 1:    %d\n", month[0].Count())
	fmt.Fprintf(w, "  April 2:    %d\n", month[1].Count())
	fmt.Fprintf(w, "  both days:  %d\n", bitmap.AndCount(month[0], month[1]))
	fmt.Fprintf(w, "  any day:    %d\n", bitmap.OrCount(month...))
	fmt.Fprintf(w, "  the 30 bitmaps take %.1f MB; as flat bytes they would take %.0f GB\n", float64(held)/1e6, float64(flat)/1e9)
}
