package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
)

func TestStory(t *testing.T) {
	// A user comes at least once if a number from 2 to 31 divides theirs.
	actives := 0
	for user := 1; user <= 100_000; user++ {
		if slices.ContainsFunc([]int{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31}, func(p int) bool { return user%p == 0 }) {
			actives++
		}
	}
	var out strings.Builder
	run(&out)
	for _, want := range []string{
		"Su\n                  1    2  [ 3] [ 4]\n [ 5]   6 ", // April 1 is a Thursday
		"\n  26  [27] [28] [29] [30]\n",
		"15 days, the first on April 3\n",
		"a streak of 4 on April 30; the longest was 6\n",
		"3 are online: [7 1001 50000000]\n",
		"April 1:    50000\n",
		"April 2:    33333\n",
		"both days:  16666\n", // every 6th
		fmt.Sprintf("any day:    %d\n", actives),
		"15 GB\n", // 30 × 4e9 bits
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &out)
		}
	}
}

func TestStreakFromTheFirstDay(t *testing.T) {
	var days bitmap.Bitmap
	days.SetBit(1, true)
	days.SetBit(2, true)
	for today, want := range map[uint32]uint32{1: 1, 2: 2, 3: 0, 31: 0} {
		if got := streak(&days, today); got != want {
			t.Errorf("streak on day %d is %d, want %d", today, got, want)
		}
	}
}
